"""The official MCP SDKs sign a person in, in Chromium, at another project's OpenID Connect issuer."""

import json
import shutil
import socket
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.proxies.certificates import PrivateCa
from tests.proxies.nginx import nginx
from tests.proxies.test_behind_nginx import DOCUMENTED, PREFIX
from tests.support.browser import QUIET, press
from tests.support.install import Install
from tests.support.receivers import HttpReceiver
from tests.support.services import eventually, free_port

pytestmark = pytest.mark.interop

ADA = {"sub": "u-1", "preferred_username": "ada", "groups": ["lab-staff"]}


@pytest.fixture(scope="module")
def issuer(python):
    port = free_port()
    arguments = ["--port", str(port), "--require-nonce", "true", "--user-claims", json.dumps(ADA)]
    with python("issuer").running("oidc-provider-mock", *arguments):
        eventually(lambda: listens(port))
        yield f"http://127.0.0.1:{port}"


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module", params=["directly", "behind nginx"])
def gateway(request, issuer, tmp_path_factory, wheel_programs):
    folder, port = tmp_path_factory.mktemp("oauth"), free_port()
    ca, is_proxied = PrivateCa(folder), request.param != "directly"
    url = f"https://127.0.0.1:{port}{PREFIX}" if is_proxied else f"http://127.0.0.1:{port}"
    with Install(folder, program=str(wheel_programs / "bowen")) as install, ExitStack() as stack:
        install.config |= {"teams": {"research": {}}, "sso": {"teams": {"lab-staff": "research"}}}
        install.add("tavily")
        install.env |= {"BOWEN_OAUTH": "on", "BOWEN_PUBLIC_URL": url, "BOWEN_OIDC_ISSUER": issuer}
        install.env |= {"BOWEN_OIDC_CLIENT_ID": "bowen", "BOWEN_OIDC_CLIENT_SECRET": "for-tests"}
        server = install.serve(*([] if is_proxied else ["--port", str(port)]), BOWEN_LOG_LEVEL="debug")
        if is_proxied:
            config = DOCUMENTED.replace("443 ssl", f"127.0.0.1:{port} ssl").replace("http://127.0.0.1:8080", server.url)
            for name, file in {"pem": ca.certificate_file, "key": ca.key_file}.items():
                config = config.replace(f"/etc/ssl/example.com.{name}", str(file))
            stack.enter_context(nginx(folder, config, port))
        yield install, url, {"SSL_CERT_FILE": str(ca.ca_file), "NODE_EXTRA_CA_CERTS": str(ca.ca_file)}
        assert [each for each in ("Traceback", "bwa-", "bwr-", "bwc-", "for-tests") if each in server.log] == []


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield browser.new_context(ignore_https_errors=True).new_page()
        browser.close()


@pytest.mark.parametrize("sdk", ["Python", "TypeScript 1", "TypeScript 2"])
def test_discovery_registration_login_consent_search_and_refresh(gateway, python, node, page, sdk):
    install, url, trust = gateway
    language, *version = sdk.split()
    environment = node if version else python("mcp2")
    command = environment.script("oauth_typescript.mjs" if version else "oauth_python.py")
    before = len(install.audit())
    with (
        HttpReceiver() as app,
        environment.running(*command, *version, f"{url}/mcp", f"{app.url}/back", **trust) as client,
    ):
        page.goto(client.stdout.readline().strip())
        page.get_by_role("link", name="Log in with single sign-on").click()
        press(page, ADA["sub"])
        expect(page.locator("#consent")).to_contain_text(f"{language} SDK asks")
        expect(page.locator("#consent")).to_contain_text(f"{app.url}/back")
        with page.expect_request(f"{app.url}/back?*") as back:
            press(page, "Allow")
        printed, _ = client.communicate(f"{back.value.url}\n", timeout=120)

    assert json.loads(printed) == {"failed": [False, False], "refreshTokens": 2}
    rows = install.audit("client, end_user, door, options")[before:]
    assert [(*row[:3], json.loads(row[3])["team"]) for row in rows] == [
        (f"app:{language} SDK", "ada", "mcp", "research")
    ] * 2
    page.goto(f"{url}/account/")
    expect(page.locator("#apps")).to_contain_text(f"{language} SDK")
