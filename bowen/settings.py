"""Django's settings: what a process needs before it can open the database. All other settings are in the database."""

from pathlib import Path
from urllib.parse import urlsplit

from bowen.config import environment as env
from bowen.config.files import config_file, data_folder
from bowen.config.yaml_file import read_yaml
from bowen.console.settings import *  # noqa: F403
from bowen.console.settings import CONSOLE_APPS, CONSOLE_MIDDLEWARE
from bowen.logs import configure_logs
from mcpapi.rest.settings import *  # noqa: F403
from mcpapi.rest.settings import API_APPS

_PACKAGE = Path(__file__).parent
_PRODUCTION = env.text("ENV").lower() == "production"

LOGGING_CONFIG = None
configure_logs(as_json=_PRODUCTION, level=env.choice("BOWEN_LOG_LEVEL", ("debug", "info", "warning", "error"), "info"))

BOWEN_HOME = data_folder()
BOWEN_FILE = read_yaml(config_file())
BOWEN_DEMO = env.text("BOWEN_DEMO") == "on"
# How the reader looks up and reaches sites. The demo hands in its own pair, which opens no connection.
BOWEN_PAGE_RESOLVER = "bowen.demo.network.look_up" if BOWEN_DEMO else "providers.direct.guard.look_up"
BOWEN_PAGE_TRANSPORT = "bowen.demo.network.transport" if BOWEN_DEMO else "providers.direct.fetch.network_transport"
BOWEN_BROWSER_CONNECT = "bowen.demo.network.connect" if BOWEN_DEMO else "providers.direct.browser.proxy.connect"
BOWEN_REDIS_URL = env.redis_url(BOWEN_FILE.document.cache.redis)
BOWEN_ENCRYPTION_KEYS = env.encryption_keys(BOWEN_HOME)
BOWEN_PUBLIC_URL = env.public_url()
BOWEN_ALLOWED_HOSTS = env.allowed_hosts()
BOWEN_ALLOWED_ORIGINS = env.allowed_origins()
BOWEN_TRUSTED_PROXIES = env.networks("BOWEN_TRUSTED_PROXIES", "127.0.0.0/8, ::1")
BOWEN_FETCH_ALLOW = env.networks("BOWEN_FETCH_ALLOW")
BOWEN_BROWSER = env.text("BOWEN_BROWSER")
BOWEN_BROWSER_SANDBOX = env.choice("BOWEN_BROWSER_SANDBOX", ("on", "off"), "on") == "on"
BOWEN_ANONYMOUS = env.choice("BOWEN_ANONYMOUS", ("auto", "local", "on", "off"), "off" if _PRODUCTION else "auto")
if BOWEN_DEMO and BOWEN_ANONYMOUS == "auto":  # the demo comes with clients, whose tokens nobody holds
    BOWEN_ANONYMOUS = "local"
BOWEN_KEYLESS = env.choice("BOWEN_KEYLESS", ("auto", "on", "off"), "off" if _PRODUCTION else "auto")
BOWEN_OAUTH = env.oauth(BOWEN_PUBLIC_URL)
BOWEN_OIDC_ISSUER, BOWEN_OIDC_CLIENT_ID, BOWEN_OIDC_CLIENT_SECRET, BOWEN_JWT_AUDIENCE = env.issuer()
# Whether people get an account page and personal tokens.
BOWEN_PEOPLE = BOWEN_OAUTH or bool(BOWEN_OIDC_ISSUER) or BOWEN_DEMO
BOWEN_RECORDING = env.recording_name()
BOWEN_REPLAY = env.path("BOWEN_REPLAY")
BOWEN_ALERT_URLS = env.text("BOWEN_ALERT_URLS").split()
OTLP_TRACES = bool(env.text("OTEL_EXPORTER_OTLP_ENDPOINT") or env.text("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"))
BOWEN_SSE_HEARTBEAT = max(0.1, env.seconds("BOWEN_SSE_HEARTBEAT", "15s"))
BOWEN_DRAIN_DELAY = env.seconds("BOWEN_DRAIN_DELAY", "1s")

SECRET_KEY = env.secret_key(BOWEN_HOME)
DATABASES = {"default": env.database(BOWEN_HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
ROOT_URLCONF = "bowen.urls"
ASGI_APPLICATION = "bowen.asgi.application"

INSTALLED_APPS = [
    "bowen",
    *CONSOLE_APPS,
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "servestatic",
    *API_APPS,
    "django_prometheus",
    "providers",
    "balancer",
    "mcpapi",
]
# Search routes bypass this middleware; see mcpapi.routes.
MIDDLEWARE = [
    "django_prometheus.middleware.PrometheusBeforeMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "bowen.account.sessions.LapsedLoginMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    *CONSOLE_MIDDLEWARE,
    "django_prometheus.middleware.PrometheusAfterMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The wheel has the templates inside the package; a checkout has them at its root.
        "DIRS": [_PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

_public = urlsplit(BOWEN_PUBLIC_URL)
ALLOWED_HOSTS = ["*"]  # mcpapi.entry.middleware checks Host on every route, including Django's
FORCE_SCRIPT_NAME = _public.path or None
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"] if BOWEN_PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = LANGUAGE_COOKIE_PATH = f"{_public.path}/"
# Cookies ignore the port, so the usual names would clash with any other Django site on this host.
SESSION_COOKIE_NAME = "bowen_session"
CSRF_COOKIE_NAME = "bowen_csrf"
DATA_UPLOAD_MAX_MEMORY_SIZE = 1024 * 1024

STATIC_URL = f"{_public.path}/static/"
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_USE_MANIFEST = False

CACHES: dict[str, dict[str, object]] = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
CHANNEL_LAYERS: dict[str, dict[str, object]] = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
if BOWEN_REDIS_URL:
    CACHES["searches"] = {
        "BACKEND": "django_redis.cache.RedisCache",
        "LOCATION": BOWEN_REDIS_URL,
        "KEY_PREFIX": "bowen:search",
        "OPTIONS": {
            "SERIALIZER": "balancer.cache.shared.JsonSerializer",
            "SOCKET_CONNECT_TIMEOUT": 1,
            "SOCKET_TIMEOUT": 1,
        },
    }
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [BOWEN_REDIS_URL], "prefix": "bowen"},
    }
