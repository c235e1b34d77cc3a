"""Settings for tests: a throwaway data folder, and none of the developer's own keys or proxies."""

import atexit
import os
import shutil
import tempfile

from bowen.demo.isolation import isolate
from tests.support.services import database_variables

_home = tempfile.mkdtemp(prefix="bowen-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
isolate(_home)
for _name in [name for name in os.environ if name.startswith("BOWEN_") and name != "BOWEN_HOME"]:
    del os.environ[_name]
os.environ.update(BOWEN_CONFIG=os.devnull, BOWEN_KEYS_FILE=os.devnull, DJANGO_ALLOW_ASYNC_UNSAFE="1", NO_COLOR="1")
os.environ["BOWEN_BROWSER"] = "off"
os.environ.update(database_variables(os.environ.get("TEST_DATABASE_URL")))

from bowen.settings import *  # noqa: E402, F403
from bowen.settings import DATABASES  # noqa: E402

# A file, not memory, so that the gateway's threads meet the same locking as in use.
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": os.path.join(_home, "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Or each application that a test builds would list every static file first.
SERVESTATIC_USE_FINDERS = SERVESTATIC_USE_STATIC_ROOT = False
