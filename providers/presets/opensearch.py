"""One index of OpenSearch or Elasticsearch. Its key, if it needs one, is `user:password`."""

from providers.declared.adapter import Declared


class OpenSearch(Declared):
    kind = "opensearch"
    label = "OpenSearch or Elasticsearch"
    notice = "Set the option index. Its documents need title, url and content, or say where they are under Response."
    key_is_optional = True
    request = {
        "path": "/{options.index}/_search",
        "headers": {"Authorization": "Basic {key:base64}"},
        "json": {
            # multi_match treats the text as plain words, not as query syntax.
            "query": {"multi_match": {"query": "{query}", "lenient": True}},
            "highlight": {"fields": {"content": {}}, "pre_tags": [""], "post_tags": [""], "fragment_size": 200},
            "size": "{max_results}",
            "from": "{offset}",
        },
    }
    response = {
        "results": "hits.hits",
        "title": "_source.title",
        "url": "_source.url",
        "snippet": "highlight.content || _source.content",
        "content": "_source.content",
        "published": "_source.published",
        "score": "_score",
    }
