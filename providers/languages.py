"""Language tags in the forms that providers with a closed list take."""

from collections.abc import Mapping
from typing import Any

TRADITIONAL_CHINESE = ("zh-hant", "zh-tw", "zh-hk", "zh-mo")

_SAME_AT_GOOGLE = """
    af ak am ar az be bem bg bh bn br bs ca chr ckb co crs cs cy da de ee el en eo es es-419 et eu fa fi fo fr fy ga gaa
    gd gl gn gu ha haw hi hr ht hu hy ia id ig is it iw ja jw ka kg kk km kn ko kri ku ky la lg ln lo loz lt lua lv mfe
    mg mi mk ml mn mr ms mt ne nl nn no nso ny nyn oc om or pa pcm pl ps pt pt-br pt-pt qu rm rn ro ru rw sd si sk sl sn
    so sq sr st su sv sw ta te tg th ti tk tl tn to tr tt tum tw ug uk ur uz vi wo xh yi yo zu
"""
# Each tag's value for `hl`, at the services that pass on Google's results.
GOOGLE_LANGUAGES = (
    {code: code for code in _SAME_AT_GOOGLE.split()}
    | {"he": "iw", "jv": "jw", "nb": "no", "fil": "tl", "zh": "zh-cn"}
    | dict.fromkeys(TRADITIONAL_CHINESE, "zh-tw")
)


def closest(tag: str, listed: Mapping[str, Any]) -> Any:
    """The entry for the longest start of the tag that is listed, so `en-us` finds `en`. None if there is none."""
    while tag and tag not in listed:
        tag = tag.rpartition("-")[0]
    return listed.get(tag)
