"""Stands in for the language model of a LangChain agent. It uses each of Bowen's tools, and notes what it is told."""

import json
import os
import re
from pathlib import Path

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult


class ScriptedModel(BaseChatModel):
    _llm_type = property(lambda _: "scripted")

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        question, told = messages[0].text, [each.text for each in messages if each.type == "tool"]
        link = re.search(r"https://\S+", told[0]) if told else None
        if not told:
            calls = {"web_search": {"query": question, "time_range": "week"}, "web_context": {"query": question}}
        elif len(told) == 2 and link:  # what it reads depends on what it found
            calls = {"extract": {"urls": [link[0]]}, "crawl": {"url": link[0], "limit": 2}, "map": {"url": link[0]}}
        else:
            calls = {}
            Path(os.environ["TRANSCRIPT"]).write_text(json.dumps(told), "utf-8")
        tool_calls = [{"name": name, "args": arguments, "id": name} for name, arguments in calls.items()]
        message = AIMessage("" if calls else f"See {link and link[0]}", tool_calls=tool_calls)
        return ChatResult(generations=[ChatGeneration(message=message)])


model = ScriptedModel()
