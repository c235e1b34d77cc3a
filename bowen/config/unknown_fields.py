"""Finds the names in a section of the YAML file that the schema does not have."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from pydantic import ValidationError

from bowen.config.schema import FileSection

FREE_PREFIX = "x-"

_MISSPELT = 0.8  # how alike two names must be for one to be read as the other
_PLAIN_NAME = re.compile(r"[^\W\d]{1,30}(?:-[^\W\d]{1,30})?")


class UnknownField(NamedTuple):
    parent: tuple[str, ...]
    name: str
    value: Any
    section: type[FileSection]

    @property
    def _bare(self) -> str:
        """With no space after its colon, the value is part of the name, and may be a secret."""
        return self.name.replace("：", ":").partition(":")[0]

    @property
    def shown(self) -> str:
        """The name, unless it might be a key or a confidential term that is on the wrong line."""
        is_plain = _PLAIN_NAME.fullmatch(self._bare) and self.parent[-1:] != ("policy",)
        return self._bare if is_plain or self._nearest(_MISSPELT) else "?"

    @property
    def advice(self) -> str:
        if self._bare in self.section.model_fields:
            return "Put an ASCII colon and a space after its name."
        if self.name.isdigit():
            return "Write numbers with no comma, such as 1000 or 5.5."
        return f"The nearest known field is {self._nearest(0)}."

    def as_meant(self) -> tuple[str, Any] | None:
        """The field that this is a misspelling of, with its value, if there is one and the value suits it."""
        if not (field := self._nearest(_MISSPELT)) or self.value in (None, ""):
            return None
        try:
            return field, getattr(self.section.model_validate({field: self.value}), field)
        except ValidationError:
            return None

    def _nearest(self, cutoff: float) -> str:
        name = self._bare[:100].lower().replace("-", "_")
        return "".join(get_close_matches(name, self.section.model_fields, 1, cutoff))


def unknown_fields(parsed: Any, written: Any, place: tuple[str, ...] = ()) -> Iterator[UnknownField]:
    """Walks the validated sections beside the data that they came from, which also has the names with no value."""
    if isinstance(parsed, list) and isinstance(written, list):
        for number, (each, as_written) in enumerate(zip(parsed, written, strict=False)):
            yield from unknown_fields(each, as_written, (*place, str(number))) if isinstance(each, FileSection) else ()
    elif isinstance(parsed, dict) and isinstance(written, dict):
        for name, value in written.items():
            if isinstance(each := parsed.get(str(name).strip()), FileSection):
                yield from unknown_fields(each, value, (*place, str(name)))
    elif isinstance(parsed, FileSection) and isinstance(written, dict):
        for name, value in written.items():
            if name in type(parsed).model_fields:
                yield from unknown_fields(getattr(parsed, name), value, (*place, name))
            elif not str(name).startswith(FREE_PREFIX):
                yield UnknownField(place, str(name), value, type(parsed))
