"""Where the audit's events are sent, and how far each destination has got."""

import json
import re
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from balancer.models.base import InternalModel
from providers.encryption import SealedField, decrypt, encrypt, plain_text_of
from providers.validators import has_host, validate_name

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_HEADER_VALUE = re.compile(r"[!-~]([ -~]*[!-~])?")


class Sink(models.Model):
    """A destination for audit events. Its URL is encrypted like its credentials, since it may contain a token."""

    class Kind(models.TextChoices):
        HTTP = "http", "HTTP (NDJSON)"
        SPLUNK_HEC = "splunk_hec", "Splunk HEC"
        SYSLOG = "syslog", "Syslog"

    name = models.CharField(_("name"), max_length=100, unique=True, validators=[validate_name])
    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.HTTP)
    url_sealed = SealedField(editable=False)
    url: str = plain_text_of("url_sealed")
    headers_sealed = SealedField(editable=False, blank=True)
    token_sealed = SealedField(editable=False, blank=True)
    token: str = plain_text_of("token_sealed")
    enabled = models.BooleanField(_("enabled"), default=True)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["name"]
        verbose_name = _("sink")
        verbose_name_plural = _("sinks")

    def __str__(self) -> str:
        return self.name

    @property
    def headers(self) -> dict[str, str]:
        return dict(json.loads(decrypt(self.headers_sealed) or "{}"))

    @headers.setter
    def headers(self, headers: dict[str, str]) -> None:
        self.headers_sealed = encrypt(json.dumps(headers) if headers else "")

    @property
    def destination(self) -> str:
        """The URL's scheme, host and port, which are safe to show."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"

    def clean(self) -> None:
        url, headers, token, errors = self.url, self.headers, self.token, {}
        if self.kind != self.Kind.SYSLOG:
            if not (has_host(url, ("http", "https")) and url.isprintable()):
                errors["url"] = _("Write an address that starts with http:// or https://.")
        elif not (has_host(url, ("tcp", "tls")) and urlsplit(url).port):
            errors["url"] = _("Write an address such as tcp://host:514 or tls://host:6514.")
        if headers and self.kind == self.Kind.SYSLOG:
            errors["headers"] = _("Syslog has no headers.")
        elif not all(_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(headers[name]) for name in headers):
            errors["headers"] = _("Write each header as “Name: value”, in ASCII.")
        if token and self.kind != self.Kind.SPLUNK_HEC:
            errors["token"] = _("Only Splunk HEC takes a token. Use a header.")
        elif token and not _HEADER_VALUE.fullmatch(token):
            errors["token"] = _("A token is one line of ASCII.")
        if errors:
            raise ValidationError(errors)


class SinkCursor(InternalModel):
    """A sink's delivery progress. It is a separate row, so that saving the sink's form cannot overwrite it."""

    sink = models.OneToOneField(Sink, models.CASCADE, primary_key=True, related_name="+")
    seal = models.BigIntegerField(default=0)  # the number of the last seal delivered, with all its rows
    next_try_at = models.DateTimeField(default=timezone.now)
    failures = models.PositiveIntegerField(default=0)  # consecutive failures
    error = models.CharField(max_length=200, blank=True)
    alerted = models.BooleanField(default=False)


class RefusedAccess(InternalModel):
    """Refused logins or tokens from one address, within a few seconds. They are kept only for the sinks."""

    created_at = models.DateTimeField(db_index=True)
    credential = models.CharField(max_length=8)  # login or token
    address = models.CharField(max_length=64, blank=True)
    user = models.CharField(max_length=150, blank=True)
    count = models.PositiveIntegerField()
    position = models.BigIntegerField(null=True, db_index=True)  # in the chain, once it is sealed
