"""A real nginx on loopback, in one process and with all its files in one folder."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.support.services import eventually

_FRAME = """
daemon off; master_process off; pid nginx.pid; error_log error.log info;
events {{}}
http {{
    access_log access.log;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    {server}
}}
"""


@contextmanager
def nginx(folder, server, port):
    program = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    assert program, "These tests need nginx: apt-get install nginx-light"
    (folder / "nginx.conf").write_text(_FRAME.format(server=server))
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            eventually(lambda: process.poll() is not None or _listens(port))
            assert process.poll() is None, (folder / "error.log").read_text()
            yield
        finally:
            process.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
