"""Other projects' clients, each in an environment of its own, and the way to run one."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.wheel import UV, make_environment

CLIENTS = Path(__file__).with_name("clients")

PYTHON_PACKAGES = {
    "mcp1": ["mcp==1.30.0"],
    "mcp2": ["mcp==2.4.1"],
    "tavily": ["tavily-python==0.8.5"],
    "langchain": [
        "langchain-tavily==0.2.18",
        "langchain-community==0.4.2",
        "langchain==1.7.1",
        "langchain-mcp-adapters==0.3.2",
        "pytest==9.2.0",
    ],
    "perplexity": ["perplexityai==0.46.1"],
    "facades": ["openai==3.76.1", "anthropic==2.25.0", "firecrawl-py==4.55.0", "exa-py==2.30.0"],
    "issuer": ["oidc-provider-mock==0.3.4", "authlib==1.6.5"],  # it breaks on Authlib 1.10
    "cohere": ["cohere==7.3.1"],
    "vendors": [
        "serpapi==1.2.0",
        "linkup-sdk==0.24.0",
        "youdotcom==3.6.0",
        "parallel-web==1.3.7",
        "ollama==0.6.5",
        "zai-sdk==0.2.3",
        "pyalex==0.21",
        "arxiv==4.1.1",
        "python-dateutil",  # for Kagi's
    ],
    "qianfan": ["appbuilder-sdk==1.1.5", "httpx"],
    "schemathesis": ["schemathesis==4.32.5"],
}
NODE_PACKAGES = {
    "node": "22.23.3",  # the conformance suite crashes on 20
    "@modelcontextprotocol/sdk": "1.32.3",
    "@modelcontextprotocol/client": "2.6.0",
    "@modelcontextprotocol/conformance": "0.2.0-alpha.12",
    "mcp-remote": "0.15.1",
    "firecrawl-mcp": "3.26.0",
    "@tavily/core": "0.7.13",
}
_QUIET = {"DO_NOT_TRACK": "1", "LANGSMITH_TRACING": "false", "NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}


class Environment:
    """Its programs see none of the developer's keys, proxies or home folder."""

    def __init__(self, folder, programs):
        self.folder, self.programs = folder, programs

    def _options(self, variables):
        env = {"PATH": f"{self.programs}{os.pathsep}{os.defpath}", "HOME": str(self.folder), **_QUIET, **variables}
        return {"env": env, "cwd": self.folder, "encoding": "utf-8"}

    def run(self, program, *arguments, stdin=None, **variables):
        command = [self.programs / program, *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, timeout=300, **self._options(variables))

    @contextmanager
    def running(self, program, *arguments, **variables):
        """A program to talk to through its stdin and stdout."""
        command, pipes = [self.programs / program, *arguments], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, **pipes, **self._options(variables)) as process:
            try:
                yield process
            finally:
                process.kill()

    def script(self, name):
        """The command for a script of `clients/`."""
        script = self.folder / name  # Node looks for packages beside the script
        script.write_bytes((CLIENTS / name).read_bytes())
        return "python" if name.endswith(".py") else "node", script

    def client(self, name, variables=None, **given):
        """Runs a script of `clients/`, which reads JSON on stdin and prints JSON on what it saw."""
        done = self.run(*self.script(name), stdin=json.dumps(given), **variables or {})
        assert done.returncode == 0, done.stderr[-4000:]
        return json.loads(done.stdout)


def python_environment(folder, name):
    programs = make_environment(folder / "env", *PYTHON_PACKAGES[name])
    if name == "vendors":  # Kagi's client comes only inside its MCP server, which asks for a later Python
        alone = ["--no-deps", "--python-version", "3.12", "kagimcp==1.0.2"]
        subprocess.run([UV, "pip", "install", "-q", "--python", programs / "python", *alone], check=True)
    return Environment(folder, programs)


def node_environment(folder):
    # The package `node` fetches its binary from the registry in an install script.
    manifest = {"private": True, "dependencies": NODE_PACKAGES, "allowScripts": {"node": True}}
    (folder / "package.json").write_text(json.dumps(manifest))
    quiet = ["--no-audit", "--no-fund", "--no-update-notifier", "--no-package-lock", "--loglevel=error"]
    subprocess.run(["npm", "install", "--prefer-offline", *quiet], cwd=folder, check=True)
    return Environment(folder, folder / "node_modules" / ".bin")
