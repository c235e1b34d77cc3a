"""The Django settings that only the REST API needs. Classes are named by dotted path, so a search imports none."""

API_APPS = ["auditlog", "rest_framework", "drf_spectacular", "drf_spectacular_sidecar"]

REST_FRAMEWORK = {
    "UNAUTHENTICATED_USER": None,
    "DEFAULT_SCHEMA_CLASS": "mcpapi.rest.openapi.management.ManagementSchema",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Bowen",
    "DESCRIPTION": "Search and read the web through one address, and manage the gateway. "
    "Every path works with and without a trailing slash.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "PREPROCESSING_HOOKS": ["mcpapi.rest.openapi.hooks.without_slashes"],
    "POSTPROCESSING_HOOKS": [
        "mcpapi.rest.openapi.hooks.without_reply_patterns",
        "mcpapi.rest.openapi.hooks.with_harmless_examples",
        "mcpapi.rest.openapi.lean.add_lean_routes",
    ],
    "GET_LIB_DOC_EXCLUDES": "mcpapi.rest.openapi.hooks.undocumented_bases",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None, "defaultModelsExpandDepth": 0},
}
