"""What a kind of change is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

Fields = Mapping[str, Any]  # what was changed, as JSON can hold it


@dataclass(frozen=True)
class Kind:
    name: str  # it is stored, so it never changes
    sentence: str  # follows the actor's name; "{person}" stands for the person's
    # Makes the small print from `before` and `after`. It is not called once those are erased.
    detail: Callable[[Fields, Fields], str | None] = lambda before, after: None


UNTYPED = Kind("untyped", "made a change")  # from before format 3; it has words of its own
