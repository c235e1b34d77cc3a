"""What the pressure scenarios share."""

import asyncio
import shlex
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

import aiohttp
import httpx
from prometheus_client.parser import text_string_to_metric_families

from bench.load import Target

Result = tuple[str, bool]


class Answer(NamedTuple):
    status: int  # 0 if the connection failed
    code: str
    message: str
    retry_after: float | None
    seconds: float


async def ask(http: aiohttp.ClientSession, fields: dict[str, Any]) -> Answer:
    began = time.monotonic()
    try:
        async with http.post("/api/v1/search", json=fields) as reply:
            error = (await reply.json()).get("error", {})
    except (aiohttp.ClientError, TimeoutError) as failure:
        return Answer(0, type(failure).__name__, "", None, time.monotonic() - began)
    retry_after = float(reply.headers["retry-after"]) if "retry-after" in reply.headers else None
    return Answer(reply.status, error.get("code", ""), error.get("message", ""), retry_after, time.monotonic() - began)


def ask_all(target: Target, requests: Iterable[dict[str, Any]], at_once: int) -> list[Answer]:
    left, answers = iter(requests), []

    async def work(http: aiohttp.ClientSession) -> None:
        for fields in left:
            answers.append(await ask(http, fields))

    async def run() -> None:
        async with target.session() as http:
            await asyncio.gather(*(work(http) for _ in range(at_once)))

    asyncio.run(run())
    return answers


def wrap_program(install: Any, script: str) -> None:
    """From now on, the install runs this shell script, in which "$BOWEN" is the real program."""
    file = install.folder / "wrapper"
    file.write_text(f"#!/bin/sh\nexport BOWEN={shlex.quote(install.program)}\n{script}\n")
    file.chmod(0o700)
    install.program = str(file)


def metric(server: Any, name: str) -> float:
    families = text_string_to_metric_families(httpx.get(f"{server.monitor_url}/metrics", trust_env=False).text)
    return sum(sample.value for family in families for sample in family.samples if sample.name == name)


def faults_of(server: Any) -> list[str]:
    return [fault["kind"] for fault in server.http.get("/status").json()["faults"]]


def target_of(server: Any, token: str) -> Target:
    return Target(server.url, server.process.pid, token)
