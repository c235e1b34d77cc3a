"""The secret that fingerprints are made with."""

import hmac
import secrets

from django.db import models

from providers.encryption import SealedField, decrypt, encrypt


class Vault(models.Model):
    """Stores the encrypted HMAC key ("pepper") for fingerprints. Decrypting it also verifies the encryption key."""

    pepper_sealed = SealedField(editable=False)

    class Meta:
        default_permissions = ()

    @classmethod
    def pepper(cls) -> bytes:
        vault, _created = cls.objects.get_or_create(
            pk=1, defaults={"pepper_sealed": lambda: encrypt(secrets.token_hex(32))}
        )
        return decrypt(vault.pepper_sealed).encode()


def fingerprint(secret: str, pepper: bytes) -> str:
    return hmac.digest(pepper, secret.encode(), "sha256").hex()
