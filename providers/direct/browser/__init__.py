"""Renders pages that need JavaScript, with the extra `bowen[browser]`. Chromium runs under a worker process."""
