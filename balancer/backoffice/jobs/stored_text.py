"""Sentences that jobs store in English, for logs and webhooks, and that pages show in the reader's language."""

import re
from functools import cache

from django.utils.translation import gettext, gettext_noop

from balancer.core.machine import LINES_DROPPED, SPACE_LEFT
from balancer.storage import problems
from providers.declared import problems as declaration_problems

NO_CREDIT = gettext_noop("Its usage endpoint shows no credit.")
CHECKS_FAIL = gettext_noop("Health checks fail: %(cause)s")
RUNS_OUT = gettext_noop(
    "%(left)s credits are left. At this month's pace they run out on %(end)s, before the reset on %(reset)s."
)
CAME_BACK = gettext_noop(
    "All is as it was at %(time)s, so repeat any later revocation, password change or erasure. "
    "Clients whose tokens work: %(clients)s. People's apps and tokens: %(connections)s. "
    "Users: %(users)s. Provider keys: %(keys)s."
)
NO_REPLY = gettext_noop("no reply in %(seconds)s s")


def translated(text: str) -> str:
    """Translates a sentence that Bowen stored in English. Other text, such as a provider's words, stays as it is."""
    for sentence in (
        NO_CREDIT,
        CHECKS_FAIL,
        RUNS_OUT,
        CAME_BACK,
        NO_REPLY,
        LINES_DROPPED,
        SPACE_LEFT,
        *problems.SENTENCES,
        *declaration_problems.SENTENCES,
    ):
        if match := _pattern(sentence).fullmatch(text):
            return gettext(sentence) % {name: translated(part) for name, part in match.groupdict().items()}
    return text


@cache
def _pattern(sentence: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"%\\\((\w+)\\\)s", r"(?P<\1>.+?)", re.escape(sentence)))
