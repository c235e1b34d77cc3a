from django.apps import AppConfig


class McpapiConfig(AppConfig):
    name = "mcpapi"
    label = "bowen_mcpapi"
