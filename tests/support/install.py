"""Bowen as its users run it: real processes on one data folder, which can reach only loopback simulators."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import httpx
import psutil
import psycopg
import yaml

from bowen.demo.simulators import SIMULATORS, SimulatorHost
from providers.registry import KEYLESS_ENGINES
from tests.support.services import database_variables, eventually

BOWEN = str(Path(sys.executable).with_name("bowen"))
ADMIN_PASSWORD = "a password for tests"

_INHERITED = ("PATH", "LANG", "SYSTEMROOT", "TMPDIR", "TEMP", "HOME", "USER")


class Server:
    def __init__(self, command, env, cwd, log_file):
        self._log_file = log_file
        with log_file.open("wb") as log:
            self.process = subprocess.Popen(command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.http = None

    def wait_until_up(self):
        eventually(lambda: "mcpServers" in self.log or self.process.poll() is not None, 120)
        assert self.process.poll() is None, self.log
        self.url = re.search(r"listening on (\S+)", self.log)[1]
        self.monitor_url = re.search(r"Monitor +(\S+)", self.log)[1].rstrip("/")
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)
        return self

    @property
    def log(self):
        """All that it has printed, on both streams."""
        return self._log_file.read_text("utf-8", "replace")

    def search(self, query, **fields):
        return self.http.post("/api/v1/search", json={"query": query, **fields})

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def stop(self, number=signal.SIGTERM):
        if self.http:
            self.http.close()
        if self.process.poll() is None:
            self.process.send_signal(number)
        try:
            return self.process.wait(60)
        except subprocess.TimeoutExpired:
            self.process.kill()
            raise


class Install:
    def __init__(self, folder, *, program=BOWEN, database_url=None, redis_url=None):
        self.folder, self.program, self.database_url = Path(folder), program, database_url
        self.home = self.folder / "home"
        self.config_file = self.folder / "bowen.yaml"
        self.config = {"providers": {}}
        self.host = SimulatorHost()
        self.servers = []
        self.env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.env |= {"BOWEN_HOME": str(self.home), "BOWEN_CONFIG": str(self.config_file), "BOWEN_KEYLESS": "off"}
        self.env |= {"BOWEN_ADMIN_PASSWORD": ADMIN_PASSWORD, "BOWEN_DRAIN_DELAY": "0", "NO_COLOR": "1"}
        self.env["BOWEN_ANONYMOUS"] = "local"  # so that a test can mix callers with and without tokens
        self.env["BOWEN_BROWSER"] = "off"
        self.env |= database_variables(database_url) | ({"BOWEN_REDIS_URL": redis_url} if redis_url else {})
        self.write_config()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for server in self.servers:
            with suppress(subprocess.TimeoutExpired):
                server.stop()
        self.host.close()

    def add(self, kind, keys=1, *, name=None, latency=None, **fields):
        """A simulated provider in the YAML file, after those added before it, with its keys in a variable."""
        name, simulator = name or kind, SIMULATORS[kind]()
        simulator.behaviour.latency = latency
        usual = {"kind": kind, "base_url": self.host.start(simulator), "priority": len(self.config["providers"])}
        self.config["providers"][name] = usual | simulator.provider_fields | fields
        if kind in KEYLESS_ENGINES:
            self.env.pop("BOWEN_KEYLESS", None)
            for engine in KEYLESS_ENGINES:  # none may keep its real address
                self.config["providers"].setdefault(engine, {"enabled": False})
        elif keys:
            self.env[f"{name.upper()}_API_KEYS"] = ",".join(simulator.new_key() for _ in range(keys))
        self.write_config()
        return simulator

    def write_config(self):
        self.config_file.write_text(yaml.safe_dump(self.config), "utf-8")

    def run(self, *arguments, stdin="", check=True, **env):
        done = subprocess.run(
            [self.program, *arguments],
            input=stdin,
            env=self.env | env,
            cwd=self.folder,
            capture_output=True,
            encoding=None if isinstance(stdin, bytes) else "utf-8",
            timeout=120,
        )
        assert not check or done.returncode == 0, (done.stderr, done.stdout)
        return done

    def python(self, code):
        """Runs code with Django set up on this install, and gives what it printed."""
        return self.run("shell", "--no-imports", "-c", code).stdout.strip()

    def launch(self, *arguments, **env):
        log_file = self.folder / f"server-{len(self.servers)}.log"
        self.servers.append(Server([self.program, *arguments], self.env | env, self.folder, log_file))
        return self.servers[-1]

    def serve(self, *flags, scheduler=False, command="serve", **env):
        quiet = () if scheduler else ("--no-scheduler",)
        return self.launch(command, "--port", "0", "--metrics-port", "0", *quiet, *flags, **env).wait_until_up()

    def sql(self, statement):
        if self.database_url:
            connection = psycopg.connect(self.database_url, autocommit=True)
        else:
            connection = sqlite3.connect(self.home / "bowen.sqlite3", timeout=30, isolation_level=None)
        with closing(connection):
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def audit(self, columns="door, outcome"):
        return self.sql(f"SELECT {columns} FROM bowen_balancer_searchlog ORDER BY created_at")
