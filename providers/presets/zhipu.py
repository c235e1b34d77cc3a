"""Zhipu's web search, on its basic engine."""

from providers.declared.adapter import NO_LIST_PRICE, Declared


class Zhipu(Declared):
    kind = "zhipu"
    label = "Zhipu"
    base_url = "https://open.bigmodel.cn/api/paas/v4"
    key_page = "https://open.bigmodel.cn"
    notice = NO_LIST_PRICE
    request = {
        "path": "/web_search",
        "headers": {"Authorization": "Bearer {key}"},
        "json": {
            "search_query": "{query}",
            "search_engine": "search_std",
            "search_intent": False,
            "count": "{max_results}",
            "search_recency_filter": "{time_range}",
        },
        "values": {"time_range": {"day": "oneDay", "week": "oneWeek", "month": "oneMonth", "year": "oneYear"}},
        "max_query_chars": 70,
    }
    response = {
        "results": "search_result",
        "title": "title",
        "url": "link",
        "snippet": "content",
        "published": "publish_date",
        "errors": [{"when": "error.code == '1113'", "outcome": "spent"}],
    }
