"""CPU a search beside another install of Bowen, such as the last release, in one run."""

from collections.abc import Iterator
from contextlib import ExitStack

from bench import servers
from bench.cpu import Work, mean_cpu_ms
from bench.load import repeated
from bench.report import Row

_NOISE = 1.05  # two servers of one version differ by about this much


def run(program: str) -> Iterator[Row]:
    works: dict[str, Work] = {}
    with ExitStack() as stack:
        for name, options in (("ours", {}), ("theirs", {"program": program})):
            install = stack.enter_context(servers.new_install(**options))
            install.add("tavily", 4).record = False
            server = servers.bowen(install)
            works |= {
                f"REST search, cache miss/{name}": Work(server),
                f"REST search, cache hit/{name}": Work(server, requests=repeated),
                f"MCP search over `/mcp`/{name}": Work(server, "mcp"),
            }
        cpu = mean_cpu_ms(dict(sorted(works.items())))
    for measure in (name.removesuffix("/ours") for name in works if name.endswith("/ours")):
        ours, theirs = cpu[f"{measure}/ours"], cpu[f"{measure}/theirs"]
        result = f"{ours:.2f} ms; {ours / theirs:.2f}x its {theirs:.2f} ms"
        yield Row(f"CPU per {measure}", result, f"at most {_NOISE}x", ours <= _NOISE * theirs)
