"""PostgreSQL, Redis and free ports, on loopback."""

import glob
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

SECRET_KEY = "for-tests-only"
ENCRYPTION_KEY = "Zm9yLXRlc3RzLW9ubHktZm9yLXRlc3RzLW9ubHktMDA="


def database_variables(url):
    shared = {"BOWEN_DATABASE_URL": url, "BOWEN_SECRET_KEY": SECRET_KEY, "BOWEN_ENCRYPTION_KEYS": ENCRYPTION_KEY}
    return shared if url else {}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, timeout=60):
    """The first true value of `check`. The timeout only stops a hang; it measures nothing."""
    deadline = time.monotonic() + timeout
    while not (value := check()):
        assert time.monotonic() < deadline, f"never became true: {check}"
        time.sleep(0.05)
    return value


def new_database(server_url):
    name = f"bowen_{uuid.uuid4().hex[:12]}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


class Service:
    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="bowen-service-"))
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def freeze(self):
        self._signal_all(signal.SIGSTOP)

    def thaw(self):
        self._signal_all(signal.SIGCONT)

    def stop(self):
        if self.process and self.process.poll() is None:
            self.thaw()
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def _signal_all(self, number):
        parent = psutil.Process(self.process.pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):  # PostgreSQL has a process for each connection, and they come and go
                process.send_signal(number)


class Redis(Service):
    stop_signal = getattr(signal, "SIGKILL", None)

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        eventually(self._answers)

    def _answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Postgres(Service):
    stop_signal = signal.SIGINT

    def __init__(self, max_connections=100):
        super().__init__()
        self._max_connections = max_connections
        # PostgreSQL refuses to run as root.
        self._user = {"user": "nobody"} if os.geteuid() == 0 else {}
        if self._user:
            shutil.chown(self.folder, "nobody")
        command = [
            postgres_program("initdb"),
            "-D",
            self.folder / "data",
            "-U",
            "bowen",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "-N",
        ]
        subprocess.run(command, check=True, capture_output=True, cwd=self.folder, **self._user)

    @property
    def url(self):
        return f"postgres://bowen@127.0.0.1:{self.port}/postgres"

    def start(self):
        command = [postgres_program("postgres"), "-D", self.folder / "data", "-h", "127.0.0.1", "-p", str(self.port)]
        command += ["-k", "", "-F", "-N", str(self._max_connections), "-c", "superuser_reserved_connections=0"]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=self.folder, **self._user)
        eventually(self._answers)

    def _answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True


def postgres_program(name):
    """Debian keeps the server's programs off the PATH."""
    return max(glob.glob(f"/usr/lib/postgresql/*/bin/{name}"), default=None) or shutil.which(name) or name


def dump_postgresql(url):
    command = [postgres_program("pg_dump"), "--no-owner", "--no-privileges", "--rows-per-insert=1000", url]
    text = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    # Comments, psql's own commands and session settings differ between versions of PostgreSQL.
    text = re.sub(r"(?m)^(--.*|\\(un)?restrict .*|SET .*;|SELECT pg_catalog\.set_config.*|)\n", "", text)
    return re.sub(r"\n {4}", " ", text).replace("\n\t(", "\n(")
