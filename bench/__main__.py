"""`make bench`. Exits with 1 if a requirement is not met."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from bench import (
    against,
    citations,
    compare,
    console,
    evidence,
    failures,
    growth,
    people,
    reading,
    scale,
    servers,
    speed,
)
from bench.report import show
from bowen.serving.sockets import allow_many_connections

_WITHOUT_THE_PEER = {"evidence", "citations", "compare", "reading"}
_ISOLATE = ("unshare", "--net", "--map-root-user")
# What `ip link set lo up` does, for machines without that program.
_LOOPBACK_UP = (0x8914, b"lo".ljust(16, b"\0") + b"\x41\0".ljust(24, b"\0"))


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help="speed, failures, peer-failures, scale, people, growth, console. Default: all."
    )
    parser.add_argument("--no-peer", action="store_true", help="Leave LiteLLM out.")
    parser.add_argument("--against", metavar="PROGRAM", help="Adds the part `against`: CPU beside this `bowen`.")
    parser.add_argument(
        "--questions",
        metavar="PATH",
        type=Path,
        help="A file or folder, for `evidence`, `citations`, `compare`, `reading`.",
    )
    parser.add_argument(
        "--articles", metavar="PATH", type=Path, help="Zyte's article benchmark. With --against, for `reading`."
    )
    parser.add_argument("--ranker", choices=evidence.REQUIRED, help="The only ranker for `evidence` to measure.")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    for path in (options.questions, options.articles):
        if path and not path.exists():
            parser.error(f"no such file or folder: {path}")
    if not options.isolated and "speed" in (options.parts or ["speed"]):
        servers.install_bowen()
    if options.isolated:
        _bring_loopback_up()
    elif not options.no_peer and not (options.parts and set(options.parts) <= _WITHOUT_THE_PEER):
        _restart_without_a_network()
    parts: dict[str, tuple[str, Callable[[], Iterable[tuple[str, str, str, bool]]]]] = {
        "speed": ("Speed", partial(speed.run, peer=options.isolated)),
        "failures": ("Failing providers", failures.run),
        "peer-failures": (f"LiteLLM {servers.LITELLM} with the same failures", failures.run_peer),
        "scale": ("Scale", scale.run),
        "people": ("People", people.run),
        "growth": ("Ten times the input", growth.run),
        "console": ("The admin at a million audit rows", console.run),
    }
    if options.against:
        parts["against"] = ("Beside another Bowen", partial(against.run, os.path.abspath(options.against)))
    if options.against and (options.articles or options.questions):
        inputs = os.path.abspath(options.against), options.articles, options.questions
        parts["reading"] = ("Reading beside another Bowen, all processes", partial(reading.run, *inputs))
    if options.questions:
        rankers = [options.ranker] if options.ranker else list(evidence.REQUIRED)
        parts["evidence"] = ("Evidence that holds the answer", partial(evidence.run, options.questions, rankers))
        parts["citations"] = ("The citation check: sentences marked", partial(citations.run, options.questions))
        parts["compare"] = ("Comparing simulated providers", partial(compare.run, options.questions))
    if not options.isolated:
        del parts["peer-failures"]
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"cannot run: {', '.join(unknown)}")
    allow_many_connections()
    print(
        f"Python {platform.python_version()} on {platform.system()}, {os.cpu_count()} cores. Providers are simulated."
    )
    passed = [show(title, run()) for name, (title, run) in parts.items() if name in (options.parts or parts)]
    sys.exit(not all(passed))


def _restart_without_a_network() -> None:
    """LiteLLM fetches files as it starts, so it runs only where there is nothing but loopback."""
    if not shutil.which("unshare") or subprocess.run([*_ISOLATE, "true"]).returncode:
        print("LiteLLM is left out: it runs only inside `unshare --net`, which does not work here.")
        return
    servers.install_litellm()
    os.execvp("unshare", [*_ISOLATE, sys.executable, "-m", "bench", "--isolated", *sys.argv[1:]])


def _bring_loopback_up() -> None:
    import fcntl
    import socket

    with socket.socket() as handle:
        fcntl.ioctl(handle, *_LOOPBACK_UP)


main()
