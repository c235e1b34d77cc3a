"""Baidu's search, through Qianfan. With no model named, it gives results and writes no answer."""

from providers.declared.adapter import NO_LIST_PRICE, Declared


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
    }
    response = {"results": "references", "title": "title", "url": "url", "snippet": "content", "published": "date"}
