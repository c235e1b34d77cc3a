from cryptography.fernet import Fernet

from balancer.models import AlertChannel, Change
from providers.models import ApiKey, Provider, Vault

NEW = Fernet.generate_key().decode()


def fill():
    Provider.objects.create(name="exa", kind="exa", proxy="http://proxy.sim:3128").add_keys(["an-exa-key"])
    AlertChannel.objects.create(name="ops", url="json://hook.sim/path")


def secrets():
    return (
        Vault.pepper(),
        ApiKey.objects.get().secret,
        Provider.objects.get(name="exa").proxy,
        AlertChannel.objects.get().url,
    )


def test_afterwards_the_old_key_can_be_dropped(bowen, settings):
    fill()
    before = secrets()
    settings.BOWEN_ENCRYPTION_KEYS = [NEW, *settings.BOWEN_ENCRYPTION_KEYS]
    assert "4 of 4 stored secrets are under an older key" in bowen("doctor")

    assert bowen("rotate_keys").startswith("4 secrets")

    settings.BOWEN_ENCRYPTION_KEYS = [NEW]
    assert secrets() == before
    assert Change.objects.first().event == "rotate_keys"


def test_one_secret_that_cannot_be_opened_changes_none(bowen, settings):
    fill()
    AlertChannel.objects.update(url_sealed=Fernet(Fernet.generate_key()).encrypt(b"lost").decode())
    stored = ApiKey.objects.get().secret_sealed
    assert "failed: Nothing was changed: alert channel" in bowen("rotate_keys")
    assert ApiKey.objects.get().secret_sealed == stored
