"""Starts what is measured: Bowen as shipped, LiteLLM's proxy, and a bare handler."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import yaml

from bench.load import Target
from tests.support.install import Install
from tests.support.services import eventually, free_port
from tests.support.wheel import ROOT, make_environment

LITELLM = "1.108.22"
TOKEN = "sk-a-token-for-the-benchmark"
BASE_INSTALL = Path(".cache", "base-install").absolute()

_PEER_FOLDER = Path(".cache", f"litellm-{LITELLM}").absolute()
_PEER_OFFLINE = (
    "LITELLM_LOCAL_MODEL_COST_MAP",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS",
    "LITELLM_LOCAL_BLOG_POSTS",
    "LITELLM_LOCAL_POLICY_TEMPLATES",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS",
    "LITELLM_TELEMETRY_DISABLED",
    "AWS_EC2_METADATA_DISABLED",
)


@contextmanager
def new_install(**services: str) -> Iterator[Any]:
    with tempfile.TemporaryDirectory(prefix="bowen-bench-") as folder, Install(folder, **services) as install:
        install.env["BOWEN_TOKEN"] = TOKEN
        del install.env["NO_COLOR"]
        yield install


def bowen(install: Any, *flags: str, scheduler: bool = False, **env: str) -> Target:
    server = install.serve(*flags, scheduler=scheduler, **env)
    return Target(server.url, server.process.pid, TOKEN)


def install_bowen() -> None:
    """The checkout as users install it. The development tools bring packages that Bowen's libraries would load."""
    shutil.rmtree(BASE_INSTALL, ignore_errors=True)
    make_environment(BASE_INSTALL, "--compile-bytecode", "--reinstall-package", "bowen", ROOT, pinned=True)


def install_litellm() -> None:
    if not (_PEER_FOLDER / "bin" / "litellm").exists():
        # Compiled as Bowen is, or its first start would count the compiling.
        make_environment(_PEER_FOLDER, "--compile-bytecode", f"litellm[proxy]=={LITELLM}")


@contextmanager
def litellm(chain: Sequence[Sequence[tuple[str, str]]], timeout: float | None = None) -> Iterator[Target]:
    """Each link of the fallback chain is a pool of addresses with their keys."""
    names = [f"link{number}" for number in range(len(chain))]
    limit = {"timeout": timeout} if timeout else {}
    tools = [
        {
            "search_tool_name": name,
            "litellm_params": {"search_provider": "tavily", "api_base": url, "api_key": key, **limit},
        }
        for name, pool in zip(names, chain, strict=True)
        for url, key in pool
    ]
    routing = {"num_retries": 0, "fallbacks": [{names[0]: names[1:]}] if names[1:] else []}
    config = {"search_tools": tools, "general_settings": {"master_key": TOKEN}, "router_settings": routing}
    env = {"PATH": os.environ["PATH"], "LITELLM_LOG": "ERROR", **dict.fromkeys(_PEER_OFFLINE, "True")}
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="bowen-bench-") as folder:
        Path(folder, "config.yaml").write_text(yaml.safe_dump(config))
        command = [
            str(_PEER_FOLDER / "bin" / "litellm"),
            "--config",
            "config.yaml",
            "--host",
            "127.0.0.1",
            "--port",
            str(port),
        ]
        with _running(command, port, "/health/liveliness", env=env, cwd=folder) as target:
            target.search_path = f"/v1/search/{names[0]}"
            yield target


@contextmanager
def bare(reply: bytes) -> Iterator[Target]:
    port = free_port()
    with _running([sys.executable, "-m", "bench.bare", str(port), reply.decode()], port, "/") as target:
        yield target


@contextmanager
def _running(command: list[str], port: int, probe: str, **options: Any) -> Iterator[Target]:
    url = f"http://127.0.0.1:{port}"

    def answers() -> bool:
        try:
            return http.get(url + probe).is_success
        except httpx.TransportError:
            time.sleep(0.05)
            return False

    quiet = subprocess.DEVNULL
    with (
        httpx.Client(trust_env=False) as http,
        subprocess.Popen(command, stdout=quiet, stderr=quiet, **options) as process,
    ):
        try:
            eventually(answers, 180)
            yield Target(url, process.pid, TOKEN)
        finally:
            process.kill()
