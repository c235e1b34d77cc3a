"""Bowen's own page reader. Only `adapter` and `addresses` are loaded before the first page is asked for."""

import warnings

# Importing trafilatura asks for PySocks, for a downloader that Bowen does not use.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")
