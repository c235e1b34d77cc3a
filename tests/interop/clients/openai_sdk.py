"""Lists models, and asks through both of OpenAI's APIs, with the SDK holding every reply to its own models."""

import json
import sys

import openai

given = json.load(sys.stdin)
query = given["query"]


def client(name):
    key = given["tokens"].get(name, name)
    return openai.OpenAI(api_key=key, base_url=given["url"], max_retries=0, _strict_response_validation=True)


def failure(name, **options):
    try:
        return client(name).chat.completions.create(**chat | options).to_dict()
    except openai.APIStatusError as error:
        return type(error).__name__


def broken_chat():
    try:
        return list(client("cut").chat.completions.create(**chat, stream=True))
    except openai.APIError as error:
        return type(error).__name__


app = client("app")
[model] = app.models.list()
chat = {"model": model.id, "messages": [{"role": "user", "content": query}], "web_search_options": {}}
asked = {"model": model.id, "tools": [{"type": "web_search"}], "include": ["web_search_call.action.sources"]}
uncached = {"messages": [{"role": "user", "content": f"{query} streamed"}]}
seen = {"model": app.models.retrieve(model.id), "chat": app.chat.completions.create(**chat)}
with app.chat.completions.stream(**chat | uncached, stream_options={"include_usage": True}) as stream:
    seen["chat deltas"] = [event.delta for event in stream if event.type == "content.delta"]
    seen["chat stream"] = stream.get_final_completion()
seen["response"] = app.responses.create(input=query, **asked)
earlier = [*chat["messages"], *seen["response"].output]
with app.responses.stream(input=[*earlier, {"role": "user", "content": f"{query} again"}], **asked) as stream:
    seen["response events"] = list(stream)
    seen["response stream"] = stream.get_final_response()
function = {"type": "function", "function": {"name": "bash"}}
seen["failures"] = [failure("app", tools=[function]), failure("wrong"), failure("spent"), failure("unlucky")]
seen["broken"] = [broken_chat(), list(client("cut").responses.create(input=query, stream=True, **asked))[-1].type]
print(json.dumps(seen, default=lambda model: model.to_dict(warnings=False)))
