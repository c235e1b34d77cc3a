"""Converts any exception from a management view to a SearchError, the error format that all routes share."""

from collections.abc import Mapping

import structlog
from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.db import IntegrityError, InterfaceError, OperationalError
from django.http import Http404
from rest_framework.exceptions import ValidationError
from rest_framework.settings import api_settings

from balancer.core.errors import ErrorCode, SearchError
from mcpapi.asgi import body_too_large

log = structlog.get_logger(__name__)


def as_search_error(error: Exception) -> SearchError:
    match error:
        case SearchError():
            return error
        case ValidationError():
            return _first_problem(error.detail)
        case Http404():
            return SearchError(404, ErrorCode.NOT_FOUND, "There is no such record.")
        case RequestDataTooBig():
            return body_too_large()
        case SuspiciousOperation():
            return SearchError.bad_input(None, "The request cannot be read.")
        case IntegrityError():
            return SearchError(409, ErrorCode.CONFLICT, "Someone else changed this at the same moment. Try again.")
        case OperationalError() | InterfaceError():
            log.warning("A management call found the database unavailable", cause=type(error).__name__)
            return SearchError(
                503, ErrorCode.DATABASE_UNAVAILABLE, "The database is unavailable. Try again.", retry_after=5
            )
    log.error("A management call crashed", exc_info=error)
    return SearchError(500, ErrorCode.INTERNAL_ERROR, "Bowen failed. Its log has the cause.")


def _first_problem(detail: object) -> SearchError:
    path = []
    while isinstance(detail, Mapping | list):
        name, detail = next(iter(detail.items())) if isinstance(detail, Mapping) else (None, detail[0])
        if isinstance(name, str) and name != api_settings.NON_FIELD_ERRORS_KEY:
            path.append(name)
    return SearchError.bad_input(".".join(path) or None, str(detail))
