"""The jobs of a browser's worker. Each imports Playwright itself, so that the web process never does."""

from providers.direct.browser.values import Launch, Rendered, Visit


def start_browser(launch: Launch) -> str:
    """Returns Chromium's version. Raises BrowserUnavailableError."""
    from providers.direct.browser import chromium

    return chromium.start(launch)


def render_page(launch: Launch, visit: Visit) -> Rendered:
    """Raises PageError, or TimeoutError at the visit's deadline."""
    from providers.direct.browser import chromium

    return chromium.render(launch, visit)
