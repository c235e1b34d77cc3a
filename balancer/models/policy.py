"""Policies on what may be sent to providers and which domains may be read, for the install and for each client."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from balancer.core.operators import lacks_ending, parse_site
from balancer.core.policy import ACTIONS, Policy, PolicyTerm
from balancer.models.client import Client
from balancer.models.settings import Singleton
from balancer.policy.terms import Pattern, Phrase
from providers.model_fields import list_field
from providers.validators import FieldProblem, refuse_new_problems

MAX_TERMS = 1000
MAX_PATTERNS = 50
MAX_TERM_CHARS = 200
MAX_DOMAINS = 10_000


class Action(models.TextChoices):
    OFF = "off", _("Off")
    FLAG = "flag", _("Flag: send it, and note it in the audit")
    REDACT = "redact", _("Redact: send the call without it")
    BLOCK = "block", _("Block: refuse the call")


def _secrets_field(default: Action) -> Any:
    help_text = _("Vendors' keys, private keys, JWTs, passwords in URLs, and Bowen's own tokens and stored keys.")
    return models.CharField(_("secrets"), max_length=8, choices=Action, default=default, help_text=help_text)


class PolicyRules(models.Model):
    """The fields of every policy, whoever it belongs to."""

    secrets = _secrets_field(Action.OFF)
    personal_data = models.CharField(
        _("personal data"),
        max_length=8,
        choices=Action,
        default=Action.OFF,
        help_text=_("E-mail addresses, and phone, card, bank account and national id numbers."),
    )
    terms = models.JSONField(_("terms"), default=list, blank=True)
    blocked_domains = list_field(_("blocked domains"), _("Never returned or read, nor are their subdomains."))
    allowed_domains = list_field(_("allowed domains"), _("When any are listed, no other is returned or read."))

    class Meta:
        abstract = True

    def clean(self) -> None:
        errors = {}
        for name, normalize in {"terms": _terms, "blocked_domains": _domains, "allowed_domains": _domains}.items():
            try:
                setattr(self, name, normalize(getattr(self, name) or []))
            except ValidationError as error:
                errors[name] = error
        if errors:
            raise ValidationError(errors)
        refuse_new_problems(self)

    def problems(self) -> Iterator[FieldProblem]:
        advice = gettext(
            "“%(name)s” has no ending, so it matches no site. Write it in full, such as %(name)s.com, "
            "or as .%(name)s if it is an ending or a one-word host."
        )
        for name in ("blocked_domains", "allowed_domains"):
            entries = getattr(self, name)
            for entry in entries if isinstance(entries, list) else ():
                if isinstance(entry, str) and lacks_ending(entry, entry.lstrip(".")):
                    yield FieldProblem(name, advice % {"name": entry[:60]})

    def compiled(self, owner: str) -> Policy:
        """The rules as a Policy, with `owner` prefixed to its terms' names. Raises ValueError if the row is invalid."""
        try:
            entries, blocked, allowed = _terms(self.terms), *map(_domains, (self.blocked_domains, self.allowed_domains))
        except ValidationError:
            raise ValueError("a rule is malformed") from None
        terms = tuple(
            PolicyTerm(f"{owner} term {number}", each["action"], _matcher(each))
            for number, each in enumerate(entries, 1)
            if each["action"] != Action.OFF
        )
        actions = Action(self.secrets).value, Action(self.personal_data).value
        return Policy(*actions, terms, _hosts(blocked), _hosts(allowed))


class PolicySettings(PolicyRules, Singleton):
    secrets = _secrets_field(Action.REDACT)

    class Meta(Singleton.Meta):
        verbose_name = verbose_name_plural = _("policy")


class ClientPolicy(PolicyRules):
    client = models.OneToOneField(Client, models.CASCADE, related_name="policy", verbose_name=_("client"))

    class Meta:
        ordering = ["client__name"]
        verbose_name = _("client policy")
        verbose_name_plural = _("client policies")

    def __str__(self) -> str:
        return str(self.client)


def _matcher(entry: dict[str, str]) -> Phrase | Pattern:
    return Pattern(entry["pattern"]) if "pattern" in entry else Phrase(entry["match"])


def _listed(value: object, most: int) -> list[Any]:
    if not isinstance(value, list) or len(value) > most:
        raise ValidationError(gettext("Write a list of at most %d entries.") % most)
    return value


def _terms(value: object) -> list[dict[str, str]]:
    entries = _listed(value, MAX_TERMS)
    if sum(isinstance(each, dict) and "pattern" in each for each in entries) > MAX_PATTERNS:
        raise ValidationError(gettext("At most %d terms may be patterns.") % MAX_PATTERNS)
    return [_term(number, entry) for number, entry in enumerate(entries, 1)]


def _term(number: int, entry: object) -> dict[str, str]:
    """Validates and normalizes a term. Errors give the term's number and not its text, since they may be logged."""
    term = {**entry, "action": entry.get("action", "block")} if isinstance(entry, dict) else {}
    text = term.get("match", term.get("pattern"))
    if len(term) != 2 or not isinstance(text, str) or term["action"] not in ACTIONS:
        problem = gettext("Term %d needs either match or pattern, and an action: off, flag, redact or block.")
        raise ValidationError(problem % number)
    if len(text) > MAX_TERM_CHARS or text.splitlines() != [text] or "\0" in text:
        problem = gettext("Term %(number)d must be one line of 1 to %(most)d characters.")
        raise ValidationError(problem % {"number": number, "most": MAX_TERM_CHARS})
    try:
        _matcher(term)
    except ValueError as error:
        problem = gettext("Term %(number)d cannot be used: %(cause)s.")
        raise ValidationError(problem % {"number": number, "cause": str(error).partition(":")[0]}) from None
    return term


def _domains(value: object) -> list[str]:
    hosts = []
    for entry in _listed(value, MAX_DOMAINS):
        try:
            host, path = parse_site(entry.strip()) if isinstance(entry, str) else ("", "")
        except ValueError:
            host = ""
        # Refuse a path: rules match whole domains, so the rule would cover more than it says.
        if not host or path:
            problem = gettext("“%s” is not a domain. Write one such as example.com, with no path.")
            raise ValidationError(problem % str(entry)[:60])
        # An uncommon ending keeps its dot, which tells it from a name that lacks one.
        hosts.append(f".{host}" if lacks_ending(host, host) and not lacks_ending(entry, host) else host)
    return list(dict.fromkeys(hosts))


def _hosts(domains: list[str]) -> frozenset[str]:
    return frozenset(domain.lstrip(".") for domain in domains)
