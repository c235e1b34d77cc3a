"""The Django settings that only the admin needs."""

from datetime import timedelta

CONSOLE_APPS = [
    "bowen.console",
    "bowen.console.apps.ThemeConfig",
    "django.contrib.admin.apps.SimpleAdminConfig",  # no autodiscovery: bowen.console.site registers the models
    "axes",
]
CONSOLE_MIDDLEWARE = ["axes.middleware.AxesMiddleware"]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]

LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
CSRF_FAILURE_VIEW = "bowen.console.site.stale_form"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]

# Lock out by username and IP address together, so that a stranger cannot lock an operator out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_CALLABLE = "bowen.console.site.locked_out"
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False

UNFOLD = {
    "SITE_TITLE": "Bowen",
    "SITE_HEADER": "Bowen",
    "SITE_URL": None,
    "COLORS": {
        "primary": {
            "50": "#f0f9ff",
            "100": "#dff2fe",
            "200": "#b8e6fe",
            "300": "#74d4ff",
            "400": "#4cb8f0",
            "500": "#2b9bd8",
            "600": "#0877b3",
            "700": "#06639a",
            "800": "#08527e",
            "900": "#0b4568",
            "950": "#072c45",
        }
    },
}
