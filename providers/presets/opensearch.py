"""One index of OpenSearch or Elasticsearch. Its key, if it needs one, is `user:password`."""

from providers.declared.adapter import Declared
from providers.errors import Outcome, ProviderError
from providers.exchange import Reply
from providers.parsing.shapes import amount
from providers.values import Found, Query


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

    def parse(self, reply: Reply, query: Query) -> Found:
        """Reads the hits. A search that covered only part of the index still comes with HTTP 200."""
        found, document = super().parse(reply, query), reply.json()
        if amount(document, "_shards", "failed"):
            cause = "some shards failed"
        elif isinstance(document, dict) and document.get("timed_out") is True:
            cause = "the search timed out"
        else:
            return found
        if not found.hits:
            raise ProviderError(Outcome.OUTAGE, f"it found nothing, and {cause}")
        found.notes.append(f"{self.label} may have left out results: {cause}.")
        return found
