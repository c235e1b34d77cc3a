from tests.providers.direct.site import site

__all__ = ["site"]
