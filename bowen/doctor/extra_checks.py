"""Checks of the ranker and the browser. A problem is only a warning, since Bowen searches and reads without them."""

from collections.abc import Iterator

from balancer.core.extras import has_rerank_extra
from balancer.models import RankingSettings
from balancer.ranking.local import files
from balancer.ranking.local.reranker import LocalReranker
from balancer.ranking.service import RankerConfig, Ranking
from bowen.doctor.result import CheckResult
from bowen.management.base import run_async
from fairshare.errors import Overloaded
from pagetext.ranking.reranker import RankerError
from providers.direct.browser.program import find_browser, has_extra, is_switched_off
from providers.direct.browser.values import BrowserUnavailableError
from providers.http.transport import HttpTransport

_MEANWHILE = "Passages are ranked by words instead."
_NAME_A_MODEL = (
    "Set the model in the ranking settings to a cross-encoder or embedding model on the hub, or a folder with "
    "config.json, tokenizer.json, and model.onnx or model.safetensors."
)
_LOAD_SECONDS = 3600
_NOT_RENDERED = "Pages that need JavaScript are not rendered"
_INSTALL = "Install Chromium, or set BOWEN_BROWSER to its program."
_RUN_IT = (
    "Check that Chromium runs as this user. Its sandbox needs a user other than root, and user namespaces. "
    "BOWEN_BROWSER_SANDBOX=off does without it, where a container is protection enough."
)


def ranker(*, live: bool) -> Iterator[CheckResult]:
    row = RankingSettings.load()
    if row.ranker == RankingSettings.Ranker.LOCAL:
        yield _local(row.model, live)
    elif row.ranker == RankingSettings.Ranker.LEXICAL:
        yield CheckResult("ok", "ranking", "By words, which needs no model.")
    elif live:
        yield run_async(_remote(RankerConfig(row.ranker, row.model, row.url, row.key, row.timeout)))
    else:
        yield CheckResult("ok", "ranking", "By a service, which `bowen doctor --live` calls.")


def _local(model: str, live: bool) -> CheckResult:
    if not has_rerank_extra():
        fix = "Install Bowen again with the extra, as `bowen[rerank]`."
        return CheckResult("warn", "ranking", f"The local ranker needs the `rerank` extra. {_MEANWHILE}", fix)
    try:
        if not live and not all(map(files.on_disk, files.names(model))):
            fix = "Run `bowen doctor --live` or `bowen serve` to download it. With no network, name a folder instead."
            return CheckResult("warn", "ranking", f"{model} is not downloaded yet. {_MEANWHILE}", fix)
        run_async(LocalReranker(model).ready(_LOAD_SECONDS))
    except RankerError as error:
        return CheckResult("warn", "ranking", f"{model}: {error}. {_MEANWHILE}", _NAME_A_MODEL)
    return CheckResult("ok", "ranking", f"{model} loads and scores.")


async def _remote(config: RankerConfig) -> CheckResult:
    transport = HttpTransport()
    try:
        texts = ["Clay dries slowly.", "The moon raises the tides."]
        _, notes = await Ranking(config, transport.send).order("ocean tides", texts, config.timeout + 1)
    finally:
        await transport.close()
    if notes:
        return CheckResult("warn", "ranking", notes[0], "Correct the address, model or key in the ranking settings.")
    return CheckResult("ok", "ranking", "The service scored two texts.")


def browser() -> CheckResult:
    if is_switched_off():
        return CheckResult("ok", "browser", f"{_NOT_RENDERED}: BOWEN_BROWSER is off.")
    if not has_extra():
        return CheckResult("ok", "browser", f"{_NOT_RENDERED}. That takes the extra `bowen[browser]`, and Chromium.")
    try:
        launch = find_browser()
    except BrowserUnavailableError as error:
        return CheckResult("warn", "browser", f"{_NOT_RENDERED}: {error}.", _INSTALL)

    from providers.direct.browser.render import check_start

    try:
        version = run_async(check_start(launch))
    except (BrowserUnavailableError, Overloaded) as error:
        return CheckResult("warn", "browser", f"{_NOT_RENDERED}: {error}.", _RUN_IT)
    return CheckResult(
        "ok", "browser", f"Chromium {version} starts, {'in' if launch.sandbox else 'without'} its sandbox."
    )
