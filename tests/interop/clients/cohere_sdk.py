"""Reranks with Cohere's SDK, and prints the reply as the SDK's own model writes it, after checking it."""

import json
import sys

import cohere

given = json.load(sys.stdin)
client = cohere.ClientV2(api_key=given.pop("key"), base_url=given.pop("url"))
reply = client.rerank(**given, request_options={"max_retries": 0})
print(cohere.V2RerankResponse.model_validate(reply.dict(), strict=True).json())
