"""The Django settings that only the REST API needs."""

API_APPS = ["auditlog", "rest_framework"]

REST_FRAMEWORK = {"UNAUTHENTICATED_USER": None}
