"""Takes out of results and replies what a policy's domain rules forbid."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from balancer.answers.citations import citations_in
from balancer.answers.cleaning import cleaned
from balancer.answers.passages import passage_text
from balancer.core.answer_reply import AnswerReply
from balancer.core.context_reply import ContextReply
from balancer.core.reading_reply import MapReply, ReadingReply, UnreadPage
from balancer.core.reply import ReplyImage, SearchReply, SearchResults
from pagetext.ranking.evidence import cited
from providers.domains import NOT_ALLOWED, DomainRules

Found = TypeVar("Found", SearchResults, SearchReply)

_NOT_IN_A_LINK = r'\s<>"()\[\]，。；：！？、（）'
_LINK = re.compile(rf"https?://[^{_NOT_IN_A_LINK}]*[^{_NOT_IN_A_LINK}.,;:!?*_'`]", re.IGNORECASE)


class DomainFilter:
    """Removes forbidden URLs from a reply. Use a new instance for each reply, since it records which rules matched."""

    def __init__(self, rules: DomainRules) -> None:
        self._rules = rules
        self.broken: set[str] = set()  # the names of the rules that took something out

    def reply(self, reply: Any) -> Any:
        if isinstance(reply, SearchReply):
            kept = self.results(reply)
            return replace(kept, for_text=self.results(reply.for_text)) if reply.for_text else kept
        if isinstance(reply, ContextReply):
            return self._context(reply)
        if isinstance(reply, AnswerReply):
            return self._answer(reply)
        if isinstance(reply, MapReply):
            urls = list(filter(self._permits, reply.urls))
            return replace(reply, urls=urls, notes=_noted(reply.notes, len(reply.urls) - len(urls), "URLs"))
        return self._pages(reply)

    def results(self, found: Found) -> Found:
        results = [
            replace(each, image=self._without_thumbnail(each.image)) if each.image else each
            for each in found.results
            if self._permits(each.url) and (not each.image or self._permits(each.image.url))
        ]
        images = [self._without_thumbnail(each) for each in found.images if self._permits(each.url)]
        answer = found.answer and _LINK.sub(self._link, found.answer)
        if not self.broken:
            return found
        notes = _noted(found.notes, len(found.results) - len(results), "results")
        if answer and len(results) < len(found.results):
            notes.append("The answer may draw on those, and its numbers may not match the sources.")
        return replace(found, results=results, images=images, answer=answer, notes=notes)

    def _permits(self, url: str) -> bool:
        if rule := self._rules.broken_by(url):
            self.broken.add(rule)
        return not rule

    def _link(self, link: re.Match[str]) -> str:
        return link[0] if self._permits(link[0]) else "[removed]"

    def _without_thumbnail(self, image: ReplyImage) -> ReplyImage:
        """The image, without its thumbnail if the rules forbid that. A data: URL has no domain, so it is kept."""
        link = image.thumbnail
        return image if not link or link.startswith("data:") or self._permits(link) else replace(image, thumbnail=None)

    def _context(self, reply: ContextReply) -> ContextReply:
        sources = [each for each in reply.sources if self._permits(each.url)]
        if len(sources) == len(reply.sources):
            return reply
        # Rebuild the text from the passages. Splitting it is unsafe, since page text could imitate a source's header.
        blocks = (cited(each.n, f"{each.title} {each.url}", passage_text(each)) for each in sources)
        notes = _noted(reply.notes, len(reply.sources) - len(sources), "sources")
        return replace(reply, sources=sources, text="\n\n".join(blocks)[: len(reply.text)], notes=notes)

    def _answer(self, reply: AnswerReply) -> AnswerReply:
        sources = [each for each in reply.sources if self._permits(each.url)]
        if len(sources) == len(reply.sources):
            return reply
        answer = cleaned(reply.answer, sources).text
        notes = [*_noted(reply.notes, len(reply.sources) - len(sources), "sources"), "The answer may draw on those."]
        return replace(reply, sources=sources, answer=answer, citations=citations_in(answer, sources), notes=notes)

    def _pages(self, reply: ReadingReply) -> ReadingReply:
        pages = [each for each in reply.results if self._permits(each.url)]
        left_out = [UnreadPage(each.url, NOT_ALLOWED) for each in reply.results if not self._rules.permit(each.url)]
        return replace(reply, results=pages, failed=[*reply.failed, *left_out]) if left_out else reply


def _noted(notes: Sequence[str], count: int, things: str) -> list[str]:
    return [*notes, f"The policy's domain rules left out {count} of the {things}."] if count else list(notes)
