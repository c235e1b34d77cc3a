"""What several facades' options share: camel-case names, and refusing what Bowen cannot do."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from balancer.core.errors import SearchError
from balancer.core.field_types import MAX_RESULTS, Number
from balancer.core.request import Request, SearchRequest

_BOWENS_OWN = ("mode", "providers", "fallback", "scene")


class CamelCaseOptions(Request):
    model_config = ConfigDict(alias_generator=to_camel)

    def given(self, *names: str) -> list[str]:
        """Those of these undeclared fields that are set to something. The SDKs send many as false or empty."""
        return [name for name in names if (self.model_extra or {}).get(name)]

    def refuse(self, *names: str) -> None:
        for name in self.given(*names):
            raise SearchError.bad_input(name, "Bowen cannot do this. Leave it out.")

    def ignored(self, *names: str) -> list[str]:
        """A note for each of these fields that is set."""
        return [f"{name} was not applied." for name in self.given(*names)]


class SearchAndReadRequest(SearchRequest):
    """A search that may read every result's page."""

    read_top: Annotated[int, Field(ge=0, le=MAX_RESULTS), Number] = 0


def bowens_own(given: Mapping[str, Any]) -> dict[str, Any]:
    """Bowen's fields that choose the providers, which a caller may add to the vendor's."""
    return {name: given.get(name) for name in _BOWENS_OWN}
