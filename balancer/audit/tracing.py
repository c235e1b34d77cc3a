"""Starts and stops the sending of spans, where the environment asks for it."""

import asyncio
import threading
from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING:
    from balancer.audit.spans import Tracer

_SECONDS_TO_CLOSE = 3.0


class TracingUnavailable(Exception):
    """Tracing is configured but cannot start. The message names the cause and the fix."""


def open_tracer() -> "Tracer | None":
    """A new tracer, or None if no OTLP endpoint is set. Raises TracingUnavailable if it cannot be created."""
    if not settings.OTLP_TRACES:
        return None
    try:
        from balancer.audit.spans import Tracer

        return Tracer()
    except ImportError:
        raise TracingUnavailable("No spans are sent: install the extra, with pip install '.[otel]'.") from None
    except ValueError as error:
        raise TracingUnavailable(f"No spans are sent: an OTEL_ variable is wrong ({error}).") from None


async def close_tracer(tracer: "Tracer") -> None:
    """Sends the last spans, but does not let a collector that hangs keep the process alive."""
    closing = threading.Thread(target=tracer.close, name="bowen-spans", daemon=True)
    closing.start()
    await asyncio.to_thread(closing.join, _SECONDS_TO_CLOSE)
