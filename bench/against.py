"""CPU a search beside another install of Bowen, such as the last release, in one run."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

from bench import servers
from bench.cpu import Work, paired_cpu_ms
from bench.load import Target, repeated
from bench.report import Row

_NOISE = 1.05  # allows for the difference between two servers of one version


def run(program: str) -> Iterator[Row]:
    works: dict[str, Callable[[Target], Work]] = {
        "REST search, cache miss": Work,
        "REST search, cache hit": partial(Work, requests=repeated),
        "MCP search over `/mcp`": partial(Work, interface="mcp"),
    }
    with ExitStack() as stack:
        our_server, their_server = _start(stack), _start(stack, program=program)
        for measure, work in works.items():
            ours, theirs = paired_cpu_ms(work(our_server), work(their_server))
            result = f"{ours:.2f} ms; {ours / theirs:.2f}x its {theirs:.2f} ms"
            yield Row(f"CPU per {measure}", result, f"at most {_NOISE}x", ours <= _NOISE * theirs)


def _start(stack: ExitStack, **options: str) -> Target:
    install = stack.enter_context(servers.new_install(**options))
    install.add("tavily", 4).record = False
    return servers.bowen(install)
