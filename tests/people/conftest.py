from tests.support.people import issuer  # noqa: F401
