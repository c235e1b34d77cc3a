"""All that another package needs to add a provider. Every other module of Bowen's is internal.

Subclass `Adapter`, and name the class under the entry-point group `bowen.providers`. Importing this needs no
Django settings, so an adapter can be tested on its own.
"""

from pagetext.dates import published
from providers.adapter import Adapter
from providers.declared.adapter import Declared
from providers.errors import Outcome, ProviderError
from providers.exchange import Call, Reply, Send
from providers.parsing.complaints import Complaint
from providers.parsing.shapes import read_hits
from providers.reading import Failure, Page, Read, Reading
from providers.values import Balance, Endpoint, Found, Hit, Image, Query

__all__ = [
    "Adapter",
    "Balance",
    "Call",
    "Complaint",
    "Declared",
    "Endpoint",
    "Failure",
    "Found",
    "Hit",
    "Image",
    "Outcome",
    "Page",
    "ProviderError",
    "Query",
    "Read",
    "Reading",
    "Reply",
    "Send",
    "published",
    "read_hits",
]
