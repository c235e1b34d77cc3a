"""The default settings, scenes and keyless providers. Each is created only once, so a deleted one stays deleted."""

from collections.abc import Mapping

from balancer.models import AuditSettings, CacheSettings, Imported, RankingSettings, RoutingSettings, Scene
from providers.models import Provider
from providers.registry import ADAPTERS

_SCENES: dict[str, dict[str, object]] = {
    "auto": {"providers": "tavily, brave, exa, firecrawl"},
    "tech": {
        "providers": "exa, firecrawl, tavily, brave",
        "keywords": "api, sdk, github, python, javascript, typescript, rust, golang, java, sql, docker, kubernetes, "
        "linux, npm, regex, compiler, traceback, stack trace, exception, source code, documentation, algorithm, "
        "arxiv, 代码, 源码, 编程, 报错, 接口, 框架, 算法, 开源, 部署, 数据库, 技术文档, 论文",
    },
    "deep_qa": {
        "providers": "tavily, exa, firecrawl, brave",
        "keywords": "why, explain, compare, comparison, versus, vs, difference between, pros and cons, in depth, "
        "analysis, how does, 为什么, 原理, 区别, 对比, 优缺点, 分析, 解释, 深入",
        "include_answer": True,
    },
    "news_realtime": {
        "providers": "brave, tavily, firecrawl, exa",
        "keywords": "news, latest, today, yesterday, tonight, this week, breaking, headlines, stock price, weather, "
        "exchange rate, 新闻, 最新, 今天, 今日, 昨天, 本周, 实时, 快讯, 股价, 天气, 汇率",
    },
}


def add_built_in(kinds_in_file: Mapping[str, str | None] | None = None) -> None:
    """`kinds_in_file` has the kinds that the settings file gives its providers, by name."""
    made = set(Imported.objects.filter(source="built-in").values_list("path", flat=True))

    def first_time(path: str) -> bool:
        return path not in made and bool(Imported.objects.create(path=path, source="built-in"))

    if first_time("built-in/settings"):
        for model in (RoutingSettings, CacheSettings, RankingSettings, AuditSettings):
            model.load()
    for name, fields in _SCENES.items():
        if first_time(f"built-in/scene/{name}"):
            Scene.objects.get_or_create(name=name, defaults=fields)
    for kind, adapter in ADAPTERS.items():
        if adapter.role == "vendor" or not first_time(f"built-in/provider/{kind}"):
            continue
        if (kinds_in_file or {}).get(kind) not in (None, kind):  # the file uses the name, as for a key on a free plan
            continue
        # An upgrade must not send queries to anyone new.
        enabled = adapter.role != "public_engine" or not made
        Provider.objects.get_or_create(name=kind, defaults={"kind": kind, "enabled": enabled, **keyless_defaults(kind)})


def keyless_defaults(kind: str) -> dict[str, float]:
    engines = [name for name, adapter in ADAPTERS.items() if adapter.role != "vendor"]
    return {"priority": 10 * engines.index(kind), "merge_weight": 0.5} if kind in engines else {}
