from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.db import transaction

from balancer.backoffice.history import record_event
from bowen.bootstrap import prepare
from bowen.encrypted_values import encrypted_values
from bowen.management.base import BowenCommand
from providers.encryption import WrongEncryptionKey, decrypt, encrypt
from providers.models import ApiKey


class Command(BowenCommand):
    help = (
        "Re-encrypt every stored secret under the first encryption key. First put the new key in front of the old "
        "ones, in BOWEN_ENCRYPTION_KEYS or the data folder's encryption_keys file, and restart every Bowen process."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        prepare()
        with transaction.atomic():
            values = list(encrypted_values())
            for model, pk, column, ciphertext in values:
                try:
                    reencrypted = encrypt(decrypt(ciphertext))
                except WrongEncryptionKey as error:
                    raise CommandError(f"Nothing was changed: {model._meta.verbose_name} {pk}. {error}") from None
                # The secret is unchanged, so avoid save(), which would make servers reload and log a change per row.
                model._base_manager.filter(pk=pk).update(**{column: reencrypted})
            record_event("rotate_keys", ApiKey, secrets=len(values))
        self.stdout.write(f"{len(values)} secrets are now encrypted under the first key.")
        if len(settings.BOWEN_ENCRYPTION_KEYS) > 1:
            self.stdout.write("The other keys can be dropped from the list. Older backups still need them.")
        else:
            self.stdout.write("It is the only key. To change it, see `bowen rotate_keys --help`.")
