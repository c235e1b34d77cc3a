"""The main job, from an install outside the checkout."""

import re
import subprocess

import pytest

from tests.support.install import Install
from tests.support.mcp_clients import official_client
from tests.support.wheel import ROOT, make_environment

pytestmark = pytest.mark.installed


@pytest.fixture(params=["wheel", "git"])
def programs(request, tmp_path):
    if request.param == "wheel":
        return request.getfixturevalue("wheel_programs")
    clone = tmp_path / "bowen.git"
    subprocess.run(["git", "clone", "-q", "--bare", ROOT, clone], check=True)
    return make_environment(tmp_path / "env", f"git+{clone.as_uri()}", pinned=True)


async def test_the_demo_serves_a_styled_admin_and_an_mcp_client(programs, tmp_path):
    with Install(tmp_path, program=str(programs / "bowen")) as install:
        server = install.serve(command="demo", scheduler=True)

        login = server.http.get("/admin/login/", headers={"accept-language": "zh-CN"}).text
        styles = re.findall(r'href="(/static/[^"]+\.css)', login)
        assert styles and all(server.http.get(style).headers["content-type"].startswith("text/css") for style in styles)
        assert "模拟" in login
        assert "Bowen monitor" in server.http.get(server.monitor_url).text
        async with official_client("sse", install, server) as client:
            reply = await client.call_tool("web_search", {"query": "潮汐"})
        assert reply.structured_content["total_count"] == 5

        assert server.stop() == 0
        assert "Traceback" not in server.log
