"""The chain's key, digests and signatures. Their computation must never change, or stored seals stop verifying."""

import hashlib
import hmac
import json
import secrets
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from balancer.models import Chain, Seal
from providers.encryption import WrongEncryptionKey, decrypt, encrypt

# No form or file can store a secret with this prefix, so a known encrypted secret cannot be swapped in as the key.
_KEY_PREFIX = "\0seal key\0"


class BadKey(Exception):
    def __init__(self) -> None:
        super().__init__("The key of the seals was replaced, or cannot be decrypted with this encryption key.")


class ChainEntry(NamedTuple):
    """A `SealEntry`, as plain values."""

    position: int
    kind: str
    row: str
    digest: str
    receipt: int | None = None


def new_key() -> str:
    """A new random signing key, encrypted. Rotating the encryption key only re-encrypts it, so seals stay valid."""
    return encrypt(_KEY_PREFIX + secrets.token_hex(32))


def root_of(entries: Iterable[ChainEntry]) -> str:
    return hashlib.sha256(_canonical([entry[:4] for entry in entries])).hexdigest()


class Signer:
    def __init__(self, chain: Chain) -> None:
        try:
            key = decrypt(chain.key_sealed)
        except WrongEncryptionKey:
            raise BadKey from None
        if not key.startswith(_KEY_PREFIX):
            raise BadKey
        self._key = key.encode()

    def digest(self, position: int, kind: str, values: Mapping[str, Any]) -> str:
        """A row's keyed digest. Empty values are omitted, so adding a column changes no older row's digest."""
        return self._sign("row", position, kind, {name: value for name, value in values.items() if value})[:32]

    def mac(self, seal: Seal) -> str:
        facts = (seal.number, seal.created_at, seal.first, seal.last, seal.root, seal.reason, seal.deleted)
        return self._sign("seal", *facts, seal.previous)

    def emptied(self, seal: Seal) -> str:
        return self._sign("emptied", seal.mac)

    def _sign(self, *values: object) -> str:
        return hmac.digest(self._key, _canonical(values), "sha256").hex()


def _as_text(value: object) -> str:
    if isinstance(value, datetime):  # `dumpdata` keeps no more than milliseconds
        return value.astimezone(UTC).isoformat(timespec="milliseconds")
    return str(value)


_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=_as_text)


def _canonical(value: object) -> bytes:
    return _ENCODER.encode(value).encode()
