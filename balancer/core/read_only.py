"""Dataclasses that every search builds, and that nothing may change."""

from dataclasses import dataclass, field
from typing import TypeVar

from typing_extensions import dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def read_only(cls: type[T]) -> type[T]:
    """Makes a dataclass that is frozen for the type checker, but not at run time.

    A frozen one sets each field through `object.__setattr__`, which came to 5% of a search's CPU.
    """
    return dataclass(unsafe_hash=True)(cls)
