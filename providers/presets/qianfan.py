"""Baidu's search, through Qianfan. With no model named, it gives results and writes no answer."""

from providers.declared.adapter import NO_LIST_PRICE, Declared
from providers.values import Query

_SPENT = "['QUOTA_USER_DAILY_FREE', 'QUOTA_USER_DAILY_REQUEST', 'BILLING_INSUFFICIENT_BALANCE']"


class Qianfan(Declared):
    kind = "qianfan"
    label = "Baidu Qianfan"
    base_url = "https://qianfan.baidubce.com"
    key_page = "https://console.bce.baidu.com/qianfan"
    notice = NO_LIST_PRICE
    request = {
        "path": "/v2/ai_search/chat/completions",
        "headers": {"Authorization": "Bearer {key}"},
        "json": {
            "messages": [{"role": "user", "content": "{query}"}],
            "search_source": "baidu_search_v2",
            "resource_type_filter": [{"type": "web", "top_k": "{max_results}"}],
            "search_filter": {"match": {"site": "{include_domains}"}},
            "search_recency_filter": "{time_range}",
        },
        "values": {"time_range": {"week": "week", "month": "month", "year": "year"}},
        "max_query_chars": 72,
    }
    response = {
        "results": "references",
        "title": "title",
        "url": "url",
        "snippet": "content",
        "published": "date",
        # An error can come with HTTP 200, so these go by its code.
        "errors": [
            {"when": f"contains({_SPENT}, code)", "outcome": "spent"},
            {"when": "starts_with(code, 'RATE_LIMIT')", "outcome": "throttled"},
            {"when": "to_string(code) == '216003'", "outcome": "rejected"},
            {"when": "code == 'InvalidArgument'", "outcome": "refused"},
            {"status": 200, "when": "code && to_string(code) != '0' && !references", "outcome": "outage"},
        ],
    }

    def room(self, query: Query) -> int:
        """Baidu counts a Chinese character as two, and silently drops what is past its limit."""
        left = self.max_query_chars
        for count, character in enumerate(query.text):
            left -= 1 if character.isascii() else 2
            if left < 0:
                return count
        return len(query.text) + left
