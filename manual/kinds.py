"""The kinds of provider, from what their adapters declare."""

from datetime import date

from manual.markup import blocks, code, table
from providers.adapter import Adapter
from providers.registry import ADAPTERS
from providers.values import Query

_OPERATORS = {
    "`site:`": {"include_domains"},
    "`site:` path": {"include_paths"},
    "`-site:`": {"exclude_domains"},
    "`-site:` path": {"exclude_paths"},
    "`filetype:`": {"filetypes"},
    "`after:`, `before:`": {"start_date", "end_date"},
}
_FILTERS = ("time_range", "country", "language", "safe_search", "search_depth", "include_answer")


def _built_in() -> list[Adapter]:
    return [each for _, each in sorted(ADAPTERS.items()) if type(each).__module__.startswith("providers.")]


def kinds() -> str:
    header = ("Kind", "Does", "Key", "US dollars a credit", "Timeout", "Checked every")
    notices = [(code(each.kind), each.notice) for each in _built_in() if each.notice]
    return blocks(table(header, map(_kind, _built_in())), table(("Kind", "Before you use it"), notices))


def _kind(adapter: Adapter) -> tuple[str, ...]:
    if adapter.needs_key:
        key = code(adapter.key_page.removeprefix("https://")) if adapter.key_page else "needed"
    else:
        key = "none" if adapter.base_url or adapter.role != "vendor" else "optional"
    return (
        f"{code(adapter.kind)}: {adapter.label}",
        ", ".join(sorted(adapter.operations)),
        key,
        f"{adapter.price:g}" if adapter.price else "",
        f"{adapter.timeout:g} s",
        f"{adapter.check_interval:g} s" if adapter.check_interval else "",
    )


def operators_of(adapter: Adapter) -> dict[str, bool]:
    """Whether it sends each operator."""
    return {name: filters <= adapter.filters for name, filters in _OPERATORS.items()}


def topics_of(adapter: Adapter) -> list[str]:
    """Those that change what it searches."""
    return sorted(each for each in adapter.topics if each != "news" or "topic" in adapter.filters)


def pages_of(adapter: Adapter) -> tuple[int, int]:
    """How many pages it can be asked for, and the most results on one."""
    query = Query("", date.min)
    return adapter.last_page(query), adapter.most_hits(query)


def abilities() -> str:
    searchers = [each for each in _built_in() if "search" in each.operations]
    operators = [(code(each.kind), *("yes" * sent for sent in operators_of(each).values())) for each in searchers]
    return blocks(
        table(("Kind", *_OPERATORS), operators),
        table(("Kind", "Topics", "Other filters", "Results", "Longest query"), map(_other_abilities, searchers)),
    )


def _other_abilities(adapter: Adapter) -> tuple[str, ...]:
    filters = [name for name in _FILTERS if name in adapter.filters]
    pages, hits = pages_of(adapter)
    results = f"{pages} pages of {hits}" if pages > 1 else f"one list of {hits}"
    longest = f"{adapter.max_query_chars:,} characters"
    if adapter.max_query_words != Adapter.max_query_words:
        longest += f", {adapter.max_query_words} words"
    return code(adapter.kind), ", ".join(topics_of(adapter)), code(*filters), results, longest
