"""Replies of `answer` that no model wrote."""

import re
from dataclasses import replace

from balancer.core.answer_reply import AnswerReply, Citation
from balancer.core.context_reply import ContextReply, ReplySource
from pagetext.ranking.evidence import cited

_CHINESE = re.compile(r"\A[^\u3040-\u30ff]*[\u4e00-\u9fff][^\u3040-\u30ff]*\Z")  # Japanese also has kana
_SHARED_FIELDS = AnswerReply.__dataclass_fields__.keys() & ContextReply.__dataclass_fields__.keys()


def nothing_found(question: str) -> str:
    return (
        "没有找到能回答这个问题的内容。"
        if _CHINESE.match(question)
        else "Nothing was found that answers this question."
    )


def unanswered(evidence: ContextReply) -> AnswerReply:
    """A reply with this evidence, which says that nothing was found."""
    shared = {name: getattr(evidence, name) for name in _SHARED_FIELDS}
    shared["weak"] = evidence.weak or not evidence.sources
    return AnswerReply(answer=nothing_found(evidence.query), **shared)


def passages_as_answer(evidence: ContextReply) -> AnswerReply:
    """A reply whose text is the passages themselves, with a citation for each source."""
    blocks = [cited(each.n, f"{each.title} {each.url}", passage_text(each)) for each in evidence.sources]
    citations, start = [], 0
    for source, block in zip(evidence.sources, blocks, strict=True):
        citations.append(Citation(start, start + len(block), source.n, supported=True))
        start += len(block) + 2
    reply = unanswered(evidence)
    return replace(reply, answer="\n\n".join(blocks) or reply.answer, citations=citations)


def passage_text(source: ReplySource) -> str:
    """A source's passages, each under its heading."""
    return "\n".join(f"# {each.heading}\n{each.text}" if each.heading else each.text for each in source.passages)
