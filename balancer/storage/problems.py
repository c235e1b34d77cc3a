"""Messages about rows that cannot be loaded. They are kept in English, and translated when a page shows them."""

from zoneinfo import ZoneInfoNotFoundError

from django.utils.translation import gettext_noop

from providers.encryption import WrongEncryptionKey

BAD_ROW = (WrongEncryptionKey, ZoneInfoNotFoundError, ValueError, TypeError)

RANKER = gettext_noop("The ranker is not in use: %(cause)s.")
PROVIDER = gettext_noop("Provider %(name)s is not in use: %(cause)s.")
KEY = gettext_noop("Key %(id)s of %(name)s is not in use: %(cause)s.")
CLIENT = gettext_noop("Client %(id)s is not in use: %(cause)s.")
TEAM = gettext_noop("Team %(name)s and its members are not in use: %(cause)s.")
POLICY = gettext_noop("The policy cannot be read, so every call is refused.")
PRIVATE_SCENE = gettext_noop(
    "Scene %(name)s lists only private providers, so its searches are refused until it lists another."
)
GUARDS_KEPT = gettext_noop("Left out of the file, but still in force: %(names)s. To lift one, write null as its value.")
RETENTION_CUT = gettext_noop(
    "From %(time)s, audit rows older than %(days)s days will be deleted. Until then, a longer retention saves them."
)
# The YAML file is read before Django can translate, so its commonest messages are repeated here.
_OF_THE_FILE = (
    gettext_noop("%(file)s, line %(line)s, %(field)s: unknown field."),
    gettext_noop("The nearest known field is %(name)s."),
    gettext_noop("%(file)s, line %(line)s, %(field)s: write a number in digits, with no comma or unit, such as 1000."),
    gettext_noop("%(place)s: the file ends here, with less than this setting had, so it may be cut short."),
    gettext_noop("If it is whole, add a last line of three dots (...)."),
)

_MALFORMED = gettext_noop("its rate limit or another field is malformed")
_CAUSES: dict[type, str] = {
    WrongEncryptionKey: gettext_noop("its secret cannot be decrypted"),
    ZoneInfoNotFoundError: gettext_noop("its time zone is unknown"),
}

SENTENCES = (
    RANKER,
    PROVIDER,
    KEY,
    CLIENT,
    TEAM,
    POLICY,
    PRIVATE_SCENE,
    GUARDS_KEPT,
    RETENTION_CUT,
    *_OF_THE_FILE,
    _MALFORMED,
    *_CAUSES.values(),
)


def describe(sentence: str, error: Exception, **subject: object) -> str:
    return sentence % {"cause": _CAUSES.get(type(error), _MALFORMED), **subject}
