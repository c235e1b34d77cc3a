from providers.models.api_key import ApiKey
from providers.models.provider import AddedKeys, Provider
from providers.models.vault import Vault, fingerprint

__all__ = ["AddedKeys", "ApiKey", "Provider", "Vault", "fingerprint"]
