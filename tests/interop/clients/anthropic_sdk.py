"""Asks with Anthropic's web search tool, with the SDK holding every reply to its own models."""

import json
import sys

import anthropic

given = json.load(sys.stdin)
query = given["query"]
usual = {"model": "any-model", "max_tokens": 1000, "tools": [{"type": "web_search_20250305", "name": "web_search"}]}


def client(name):
    key = given["tokens"].get(name, name)
    return anthropic.Anthropic(api_key=key, base_url=given["url"], max_retries=0, _strict_response_validation=True)


def user(text):
    return {"role": "user", "content": text}


def streamed(messages, *turns, **options):
    with messages.stream(messages=turns, **usual | options) as stream:
        return {"pieces": list(stream.text_stream), "message": stream.get_final_message()}


def failure(name, **options):
    try:
        return streamed(client(name).messages, user(query), **options)
    except anthropic.APIStatusError as error:
        return [type(error).__name__, error.body["error"]["type"]]


app = client("app")
whole = app.messages.create(messages=[user(query)], **usual)
earlier = user(query), {"role": "assistant", "content": whole.content}
seen = {
    "whole": whole,
    "stream": streamed(app.messages, *earlier, user(f"{query} again")),
    "claude code": streamed(
        app.beta.messages,
        user(f"Perform a web search for the query: {query} for code"),
        system=[{"type": "text", "text": "You search the web."}],
        tool_choice={"type": "tool", "name": "web_search"},
    ),
    "failures": [
        failure("app", tools=[{"name": "bash", "input_schema": {}}]),
        *map(failure, ("wrong", "spent", "cut")),
    ],
}
print(json.dumps(seen, default=lambda model: model.to_dict(warnings=False)))
