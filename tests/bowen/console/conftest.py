import pytest


@pytest.fixture
def open_page():
    from tests.support.browser import chromium  # Playwright is slow to import, and few tests need it

    with chromium() as log_in:
        yield log_in
