"""People who search under their own name, the apps that they connect, and their tokens."""

from django.contrib.auth.models import User
from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from balancer.models.base import InternalModel
from balancer.models.team import Team
from balancer.models.usage import Revision
from providers.encryption import SealedField


class Person(models.Model):
    user = models.OneToOneField(User, models.CASCADE, related_name="person", verbose_name=_("user"))
    issuer = models.CharField(_("issuer"), max_length=255, blank=True, editable=False)  # empty for a local user
    subject = models.CharField(
        _("id at the issuer"),
        max_length=255,
        blank=True,
        help_text=_("The claim sub. Whoever signs in with it becomes this user."),
    )
    groups = models.JSONField(_("groups at the issuer"), default=list, blank=True, editable=False)
    # When the issuer last gave their groups: at a login, at a renewal, or in an access token.
    signed_in_at = models.DateTimeField(_("last sign-in"), null=True, blank=True, editable=False)
    # The same without access tokens, which neither give nor take a role, and so must not extend one.
    roles_confirmed_at = models.DateTimeField(null=True, blank=True, editable=False)
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="people", verbose_name=_("team"))
    enabled = models.BooleanField(_("enabled"), default=True, help_text=_("Off, none of their tokens works."))
    # The PEOPLE revision number at this person's last change.
    revision = models.BigIntegerField(default=0, db_index=True, editable=False)

    class Meta:
        ordering = ["user__username"]
        verbose_name = _("person")
        verbose_name_plural = _("people")
        default_permissions = ("view", "change")
        constraints = [
            models.UniqueConstraint(
                fields=["issuer", "subject"], condition=~models.Q(subject=""), name="one_person_a_subject"
            )
        ]

    def __str__(self) -> str:
        return self.user.username

    @classmethod
    @transaction.atomic
    def announce(cls, pk: int) -> None:
        """Makes running processes look this person's tokens up again."""
        Revision.bump(Revision.Topic.PEOPLE)
        cls.objects.filter(pk=pk).update(revision=Revision.objects.get(topic=Revision.Topic.PEOPLE).number)


class Alias(InternalModel):
    """An id or a name that the issuer has given for a person, in one claim. Only its hash is kept."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="aliases")
    claim = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, db_index=True)


class Renewal(InternalModel):
    """The issuer's refresh token for a person, with which Bowen asks whether they may still come in."""

    person = models.OneToOneField(Person, models.CASCADE, primary_key=True, related_name="renewal")
    token_sealed = SealedField(editable=False)
    tried_at = models.DateTimeField(default=timezone.now)


class App(models.Model):
    """An OAuth client. It registered itself, or its id is the address of a document that describes it."""

    client_id = models.CharField(_("client id"), max_length=500, unique=True)
    name = models.CharField(_("name"), max_length=100)
    redirect_uris = models.JSONField(_("return addresses"), default=list)
    token_hash = models.CharField(max_length=64, blank=True)  # of its secret, if it has one
    enabled = models.BooleanField(_("enabled"), default=True, help_text=_("Off, none of its tokens works."))
    address = models.CharField(_("address"), max_length=64, blank=True)  # the IP address that registered the app
    created_at = models.DateTimeField(_("added"), default=timezone.now, db_index=True)
    used_at = models.DateTimeField(_("last used"), null=True, blank=True)  # when it last got a token
    fetched_at = models.DateTimeField(null=True, blank=True)  # when its metadata document was last fetched

    class Meta:
        ordering = ["name"]
        verbose_name = _("app")
        verbose_name_plural = _("apps")
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return self.name


class Grant(models.Model):
    """A person's consent to one app, or one of their personal tokens. Deleting it ends all its tokens."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="grants", verbose_name=_("person"))
    app = models.ForeignKey(App, models.CASCADE, null=True, related_name="grants", verbose_name=_("app"))
    label = models.CharField(_("label"), max_length=100, blank=True)
    resource = models.TextField(blank=True)  # the resource URL that its tokens are valid for
    created_at = models.DateTimeField(_("added"), default=timezone.now)

    class Meta:
        ordering = ["-created_at", "-pk"]
        verbose_name = _("connection")
        verbose_name_plural = _("connections")
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.person}: {self.app or self.label}"


class Token(InternalModel):
    class Kind(models.TextChoices):
        """Each value is the prefix of tokens of that kind."""

        CODE = "bwc-"
        ACCESS = "bwa-"
        REFRESH = "bwr-"
        PERSONAL = "bwp-"

    hash = models.CharField(max_length=64, unique=True)
    kind = models.CharField(max_length=4, choices=Kind)
    grant = models.ForeignKey(Grant, models.CASCADE, related_name="tokens")
    expires_at = models.DateTimeField(db_index=True)
    used_at = models.DateTimeField(null=True)  # a used code or refresh token is kept, to detect reuse
    redirect_uri = models.TextField(blank=True)  # set only for authorization codes, as is `challenge`
    challenge = models.CharField(max_length=64, blank=True)
