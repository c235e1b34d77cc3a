"""What can be wrong with a declaration, in English. The admin knows these sentences, and translates them."""

SENTENCES: list[str] = []


def gettext_noop(sentence: str) -> str:
    """Marks a sentence for translation. Adapters do not import Django, which has the usual function."""
    SENTENCES.append(sentence)
    return sentence


NOT_YAML = gettext_noop("line %(line)s is not valid YAML or JSON.")
ALIAS = gettext_noop("an alias cannot be used here.")
TOO_DEEP = gettext_noop("it is nested too deeply.")
TOO_LONG = gettext_noop("is over %(most)s characters.")
NOT_JMESPATH = gettext_noop('is not JMESPath. Put a name with a hyphen or a space in double quotes, as "page-url".')
NOT_TEXT = gettext_noop('must be text. Put a placeholder in quotes, as "{query}".')
BAD_PATH = gettext_noop("path must start with /, and have no space or query; a query goes in params.")
GET_WITH_JSON = gettext_noop("a GET has no json.")
BAD_HEADER_NAME = gettext_noop("headers has a name that is malformed, or that Bowen sets itself.")
BAD_HEADER = gettext_noop("headers.%(name)s must be one line of ASCII.")
SECRET = gettext_noop("%(name)s looks like a secret, and this is shown. Write {key}, and add it as a key.")
NO_PLACEHOLDER = gettext_noop("%(name)s is no placeholder. There are: %(known)s.")
BAD_FORMAT = gettext_noop("the format of %(name)s must be lower, base64, or a date's such as %(example)s.")
NO_QUERY = gettext_noop('"{query}" must stand somewhere. In YAML, put it in quotes.')
UNUSED_VALUES = gettext_noop("values has %(name)s, which is no filter that the request uses.")
NO_CONDITION = gettext_noop("needs status or when.")
NO_OPTION = gettext_noop("Set %(name)s, as %(example)s.")
NO_LIST = gettext_noop("the reply has no list at `%(path)s` (response.results)")
NO_ADDRESS = gettext_noop("no result has an address at `%(path)s` (response.url)")
NO_TEXT = gettext_noop("no result has text at `%(path)s` (response.%(name)s)")

INVALID = gettext_noop("is not valid here.")
# By the type of pydantic's error, whose context fills them in.
BY_ERROR_TYPE = {
    "missing": gettext_noop("is required."),
    "extra_forbidden": gettext_noop("is not a field here."),
    "literal_error": gettext_noop("must be %(expected)s."),
    "greater_than_equal": gettext_noop("must be at least %(ge)s."),
    "less_than_equal": gettext_noop("must be at most %(le)s."),
    "string_type": gettext_noop("must be text."),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), gettext_noop("must be a whole number.")),
    **dict.fromkeys(("bool_type", "bool_parsing"), gettext_noop("must be true or false.")),
    **dict.fromkeys(("list_type", "too_short"), gettext_noop("must be a list, as [a, b].")),
    **dict.fromkeys(("dict_type", "model_type"), gettext_noop("must be `name: value` lines.")),
}
