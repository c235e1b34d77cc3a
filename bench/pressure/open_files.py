"""More searches at once than the server has file descriptors for."""

import time

from bench import servers
from bench.load import fresh
from bench.pressure.common import Result, ask_all, faults_of, target_of, wrap_program
from bowen.serving.sockets import allow_many_connections

_SEARCHES = 700


def run() -> Result:
    allow_many_connections()
    with servers.new_install() as install:
        install.add("tavily", keys=2, latency=5)
        wrap_program(install, 'ulimit -n 1024; exec "$BOWEN" "$@"')
        server = install.serve()
        answers = ask_all(target_of(server, servers.TOKEN), fresh(_SEARCHES), _SEARCHES)
        time.sleep(1)  # for any breaker to be stored
        said = faults_of(server)
        ((marked,),) = install.sql(
            "SELECT count(*) FROM bowen_balancer_breaker WHERE standing != 'ok' OR state != 'closed'"
        )
        lines = server.log.count("fault=out_of_files")
    served = sum(each.status == 200 for each in answers)
    named = sum(
        each.status == 503 and "file descriptors" in each.message and bool(each.retry_after) for each in answers
    )
    result = (
        f"{served} served, {named} got 503 with the cause, {_SEARCHES - served - named} anything else; "
        f"{marked} marked; {lines} log line"
    )
    return result, 0 < named == _SEARCHES - served and not marked and lines == 1 and said == ["out_of_files"]
