"""A client that is past its rate keeps sending long queries."""

from bench import servers
from bench.pressure.common import Result, ask_all, target_of

_CALLS = 1500


def run() -> Result:
    with servers.new_install() as install:
        install.add("tavily")
        token = install.run("token", "loop").stdout.strip()
        install.sql("UPDATE bowen_balancer_client SET rate_limit = '1/h' WHERE name = 'loop'")
        server = install.serve()

        def megabytes() -> float:
            return float(install.sql("PRAGMA page_count")[0][0] * install.sql("PRAGMA page_size")[0][0] / 2**20)

        before = megabytes()
        queries = (
            "".join(chr(0x4E00 + (number * 7 + at * 13) % 20_000) for at in range(2000)) for number in range(_CALLS)
        )
        answers = ask_all(target_of(server, token), ({"query": query} for query in queries), 16)
        server.stop()
        install.python("from balancer.backoffice.rollups import roll_up; roll_up()")  # indexes the queries
        grown, rows = megabytes() - before, len(install.audit())
        ((counted,),) = install.sql(
            """SELECT sum(searches) FROM bowen_balancer_rollup WHERE grain = 'day' AND name = 'loop'"""
        )
    refused = sum(each.status == 429 for each in answers)
    result = f"{rows} rows and {grown:.1f} MB; the statistics count {counted:,} of {_CALLS:,} calls"
    return result, refused == _CALLS - 1 and counted == _CALLS and grown < 2
