"""Secrets at rest. An encrypted column holds only ciphertext, so no dump, form or history can show more."""

from functools import cache
from typing import TYPE_CHECKING, Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.db import models


class WrongEncryptionKey(Exception):
    def __init__(self) -> None:
        super().__init__(
            "The stored secrets cannot be decrypted with this encryption key. Set BOWEN_ENCRYPTION_KEYS to "
            "the keys that this database was written with, or restore the data folder's encryption_keys file."
        )


@cache
def _cipher(keys: tuple[str, ...]) -> MultiFernet:
    return MultiFernet([Fernet(key) for key in keys])


def encrypt(text: str) -> str:
    return _cipher(tuple(settings.BOWEN_ENCRYPTION_KEYS)).encrypt(text.encode()).decode() if text else ""


def decrypt(ciphertext: str) -> str:
    try:
        return _cipher(tuple(settings.BOWEN_ENCRYPTION_KEYS)).decrypt(ciphertext).decode() if ciphertext else ""
    except InvalidToken:
        raise WrongEncryptionKey from None


if TYPE_CHECKING:
    _Text = models.TextField[str, str]
else:
    _Text = models.TextField


class SealedField(_Text):
    """Marks a column of ciphertext, so that key rotation finds every one."""


def plain_text_of(column: str) -> Any:
    """A model's property that decrypts this `SealedField` when it is read, and encrypts what it is set to."""
    return property(lambda row: decrypt(getattr(row, column)), lambda row, text: setattr(row, column, encrypt(text)))
