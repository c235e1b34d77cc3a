"""A reply's size budget, `max_chars`. It applies to the whole reply as JSON, and titles and URLs are always kept."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from balancer.ranking.service import NO_MATCH, RankerConfig, Ranking, size

NOTICE_CHARS = 90  # for the untrusted-content warning that an MCP tool's reply has in place of `attempts`
_CHARS_AROUND_A_NOTE = 8


class Budget(NamedTuple):
    max_chars: int
    ranking: Ranking
    seconds: float

    def by_words(self) -> "Budget":
        """The same budget, ranking by word matches with no model. For texts that a model has already cut."""
        return self._replace(ranking=Ranking(RankerConfig()))

    async def share_out(
        self, texts: Sequence[str], ranks: Sequence[int], query: str, room: int, *, note_no_match: bool = False
    ) -> tuple[list[str], list[str]]:
        """Returns each text's best passages and the ranker's notes, which together fit in `room` characters."""
        clock = asyncio.get_running_loop().time
        end = clock() + self.seconds
        kept, notes = await self.ranking.share_out(texts, ranks, query, room, self.seconds)
        if notes := [note for note in notes if note_no_match or note != NO_MATCH]:
            room -= sum(size(note) + _CHARS_AROUND_A_NOTE for note in notes)
            kept, _ = await self.by_words().ranking.share_out(kept, ranks, query, room, max(0, end - clock()))
        return kept, notes


def frame(body: Mapping[str, Any]) -> int:
    """The JSON size of a reply whose texts are blank, plus space for the warning and the final latency."""
    attempts = len(json.dumps(body["attempts"], ensure_ascii=False))
    return len(json.dumps(body, ensure_ascii=False)) + max(0, NOTICE_CHARS - attempts) + len("600000")
