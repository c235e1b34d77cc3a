"""When searching with no token ends, under `BOWEN_ANONYMOUS=auto`."""

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from balancer.models.base import InternalModel
from balancer.models.usage import Revision

TOKENS_REQUIRED = _(
    "From here on, every search over HTTP needs a token. "
    "To let callers on this machine go on without one, set BOWEN_ANONYMOUS=local."
)


class TokenRequirement(InternalModel):
    """Its one row exists once the install has had a token for searching, or sign-in.

    It is never deleted, so revoking the last token does not open the install again.
    """

    @classmethod
    def begin(cls) -> bool:
        """Adds the row. Returns whether that ended searching with no token, which the caller must then say."""
        is_new = cls.objects.get_or_create(pk=1)[1]
        if is_new:
            Revision.bump(Revision.Topic.CLIENTS)
        return is_new and settings.BOWEN_ANONYMOUS == "auto"


def anonymous_mode(tokens_required: bool) -> str:
    """What BOWEN_ANONYMOUS comes to at present: `local`, `on` or `off`."""
    if settings.BOWEN_ANONYMOUS == "auto":
        return "off" if tokens_required else "local"
    return str(settings.BOWEN_ANONYMOUS)
