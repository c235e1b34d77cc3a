"""Bowen's own page reader. The web process fetches pages, and worker processes parse them (`formats`)."""

import warnings

# Importing trafilatura asks for PySocks, for a downloader that Bowen does not use.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")
