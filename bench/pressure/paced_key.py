"""One client queues more searches on a paced key than it can take, on one of two nodes."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from bench import servers
from bench.load import fresh
from bench.pressure.common import Result, ask_all, target_of
from tests.support.fleet import new_fleet


def run() -> Result:
    with tempfile.TemporaryDirectory(prefix="bowen-faults-") as folder, new_fleet(folder) as fleet:
        fleet.env["BOWEN_TOKEN"] = servers.TOKEN
        tavily = fleet.add("tavily", latency=0.05, rate_limit="5/s")
        tavily.behaviour.rate = (5, 1.0)
        nodes = [fleet.node(), fleet.node()]
        token = fleet.run("token", "quiet").stdout.strip()
        for node in nodes:  # a process's first search loads code and opens a connection
            ask_all(target_of(node, token), fresh(1), 1)
            time.sleep(1)
        with ThreadPoolExecutor(1) as thread:
            flood = thread.submit(ask_all, target_of(nodes[0], servers.TOKEN), fresh(150), 150)
            time.sleep(2)
            same, other = (ask_all(target_of(node, token), fresh(10), 1) for node in nodes)
            beside_the_flood = not flood.done()
        throttled = sum(call.status == 429 for call in tavily.calls)
    waits = [max(each.seconds for each in answers) for answers in (same, other)]
    result = (
        f"another client took at most {waits[0]:.2f} s on that node, and {waits[1]:.2f} s on the other; "
        f"the provider throttled {throttled} calls"
    )
    all_served = all(each.status == 200 for each in same + other)
    return result, beside_the_flood and all_served and max(waits) < 1 and not throttled
