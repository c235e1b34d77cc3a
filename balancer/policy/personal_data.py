"""Finds personal data in a text, by format and check digits."""

import re
from contextlib import suppress
from datetime import date

from balancer.policy.shapes import Found, ValuePattern

EMAIL, PHONE = "e-mail address", "phone number"

_DIGITS = re.compile(r"[0-9][0-9 ().-]{6}|[A-Z]{2}[0-9]{2}")
_NOT_DIGIT = re.compile(r"\D")
# These lookarounds reject a number that is part of a hash, a UUID, a version or a decimal.
_ALONE = r"(?<![A-Za-z0-9])(?<![0-9A-Fa-f][.-])"
_ENDS = r"(?![A-Za-z0-9]|[.-][0-9A-Fa-f]{2})"
_LABEL = re.compile(
    r"(?:\b(?:order|invoice|tracking|ticket|serial|isbn|imei|sku|build|run|timestamp)s?(?:[ _-]?(?:id|no|number))?"
    r"|订单号?|单号|编号)[\s:：=#./]{0,4}\Z",
    re.IGNORECASE | re.ASCII,
)
_ISSUED = re.compile(
    r"4\d{15}(?:\d{3})?|(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}|3[47]\d{13}"
    r"|3[068]\d{12}|35\d{14}|6(?:011|[245]\d\d)\d{12,15}"
)
_NO_PERSON = re.compile(
    r"git@.*|(?:user(?:name)?|name|you|your[\w.-]*|email)@(?:example|domain)\.\w+"
    r"|.*@(?:\d+\.\d.*|\dx\.\w+|.*\.(?:service|socket|timer))",
    re.IGNORECASE,
)
_IBAN_LENGTHS = {
    "NO": 15, "BE": 16, "DK": 18, "FI": 18, "NL": 18, "AT": 20, "LU": 20, "CH": 21, "DE": 22, "GB": 22, "IE": 22,
    "AE": 23, "CZ": 24, "ES": 24, "RO": 24, "SA": 24, "SE": 24, "PT": 25, "TR": 26, "FR": 27, "GR": 27, "IT": 27,
    "HU": 28, "PL": 28,
}  # fmt: skip


def _is_card(value: str) -> bool:
    """Whether the number has a card issuer's prefix and length, and passes the Luhn check."""
    if not _ISSUED.fullmatch(digits := _NOT_DIGIT.sub("", value)):
        return False
    return (sum(map(int, digits[::-2])) + sum(sum(divmod(2 * int(each), 10)) for each in digits[-2::-2])) % 10 == 0


def _is_chinese_id(value: str) -> bool:
    """Whether the number has a valid date of birth and ISO 7064 check character."""
    with suppress(ValueError):
        date.fromisoformat(value[6:14])
        return sum(int(each, 11) << at for at, each in enumerate(value.upper().replace("X", "A")[::-1])) % 11 == 1
    return False


def _is_iban(value: str) -> bool:
    code = value.replace(" ", "")
    return int("".join(str(int(each, 36)) for each in code[4:] + code[:4])) % 97 == 1


def _is_international(value: str) -> bool:
    digits = _NOT_DIGIT.sub("", value)
    return len(digits) >= (11 if digits[0] in "17" else 10) and not re.fullmatch(r"\+\d+\.\d+", value)


_EMAIL = ValuePattern(
    EMAIL,
    (),
    r"(?<![\w.+-])[\w.+-]++@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}(?![A-Za-z0-9])",
    lambda value: not _NO_PERSON.fullmatch(value[-320:]),
)
_IBAN = "|".join(rf"{country}\d\d(?: ?[A-Z0-9]){{{length - 4}}}" for country, length in _IBAN_LENGTHS.items())
_NUMBERS = (
    # In a lookahead, so that a number before a card does not hide it.
    ValuePattern("card number", (), rf"{_ALONE}(?=(\d{{14,19}}|\d{{4}}(?:[ -]\d{{4}}){{3}}){_ENDS})", _is_card),
    ValuePattern("card number", (), rf"{_ALONE}(?=(\d{{4}}(?:[ -]\d{{4}}){{3}}[ -]\d{{3}}){_ENDS})", _is_card),
    ValuePattern("card number", (), rf"{_ALONE}3\d{{3}}[ -]\d{{6}}[ -]\d{{4,5}}{_ENDS}", _is_card),
    ValuePattern("bank account", (), rf"{_ALONE}(?=[A-Z]{{2}}\d\d)(?:{_IBAN})(?![A-Za-z0-9])", _is_iban),
    ValuePattern("national id", (), rf"{_ALONE}[1-8]\d{{5}}(?:19|20)\d{{9}}[\dXx]{_ENDS}", _is_chinese_id),
    ValuePattern("national id", (), rf"{_ALONE}(?!000|666|9)\d{{3}}-(?!00)\d\d-(?!0000)\d{{4}}{_ENDS}"),
    ValuePattern(PHONE, (), rf"(?<![A-Za-z0-9+])\+[1-9](?:[ ().-]{{0,2}}\d){{9,14}}{_ENDS}", _is_international),
    ValuePattern(PHONE, (), rf"{_ALONE}(?:1[.-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])[2-9]\d\d[ .-]\d{{4}}{_ENDS}"),
    ValuePattern(PHONE, (), rf"{_ALONE}(?<![/#])1[3-9]\d(?:\d{{8}}|[ -]\d{{4}}[ -]\d{{4}}){_ENDS}"),
)


def find_personal_data(text: str) -> Found:
    if "@" in text:
        yield from _EMAIL.find(text)
    for shape in _NUMBERS if _DIGITS.search(text) else ():
        for kind, (start, end) in shape.find(text):
            # Skip digits after a label such as "order": one such number in ten passes a check digit by chance.
            if not (text[start:end].isdigit() and _LABEL.search(text, max(0, start - 24), start)):
                yield kind, (start, end)
