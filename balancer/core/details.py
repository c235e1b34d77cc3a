"""What is known of a call besides its request's fields. No caller can set any of it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import field, replace
from typing import Any

from balancer.core.answer_reply import AnswerEvent
from balancer.core.callers import Caller
from balancer.core.operators import Operators
from balancer.core.read_only import read_only
from balancer.core.reply import Result, SearchReply
from providers.reading import Reading


@read_only
class CallDetails:
    # From validation.
    defaulted: Mapping[str, Any] = field(default_factory=dict)  # by field, the default value that was used
    derived: Mapping[str, Any] = field(default_factory=dict)  # by field, what the caller sent (`Derived.said`)
    unknown_fields: tuple[str, ...] = ()
    count_clamped: bool = False  # max_results was outside its range
    widened_hosts: tuple[str, ...] = ()  # the domain filters' entries that lost a path
    names_without_ending: tuple[str, ...] = ()  # the domain filters' entries such as `gazette`
    unmasked_urls: Mapping[str, str] = field(default_factory=dict, repr=False)  # only for matching old recordings

    # From the interface.
    passthrough: Mapping[str, Any] = field(default_factory=dict)  # Tavily's own fields, for a Tavily upstream
    # Measures a plain-text reply without its results' texts. None unless the interface has such a format.
    text_frame: Callable[[SearchReply], int] | None = None
    providers_lead: bool = False  # in mode smart, the named providers are tried one by one before the scene's
    listener: Callable[[AnswerEvent], None] | None = None  # gets an answer's events while it is written
    # Is given the screened caller once a crawl is admitted. It may raise SearchError to refuse the call.
    on_admitted: Callable[[Caller], Awaitable[None]] | None = None
    on_results: Callable[[Sequence[Result]], None] | None = None  # is given a comparison's results
    audit_as_hash: bool = False  # its audit row keeps no more than under the privacy setting `hashed`

    # From stages.
    policy_notes: tuple[str, ...] = ()
    operators: Operators | None = None  # the query's, such as `site:`
    # By URL, the ETag and Last-Modified of a cached page, which is then fetched only if it has changed.
    validators: Mapping[str, tuple[str | None, str | None]] = field(default_factory=dict)
    site_seconds: float | None = None  # a page is given up when its site takes longer

    def added_to(self, reading: Reading) -> Reading:
        return replace(reading, extras=self.passthrough, validators=self.validators, site_seconds=self.site_seconds)
