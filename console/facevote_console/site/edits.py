"""An edit changes only what was edited, however old the form that it came from."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

from facevote_console.errors import Conflict

Item = TypeVar("Item")


def edited_fields(
    opened: Mapping[str, Any],
    typed: Mapping[str, Any],
    current: Mapping[str, Any],
    in_words: Callable[[str, Any], str] = lambda field, value: str(value or "nothing"),
) -> dict[str, Any]:
    """Return the typed fields that differ from what the form was opened with.

    It is a conflict if someone else has meanwhile given one of those another value.
    """
    edits = {field: value for field, value in typed.items() if value != opened.get(field)}
    for field, value in edits.items():
        if current[field] not in (opened.get(field), value):
            theirs, yours = in_words(field, current[field]), in_words(field, value)
            raise Conflict(
                f"Someone else has changed this to “{theirs}”, and you chose “{yours}”. "
                "Nothing was saved. Open the page again to change it from there.",
                field,
            )
    return edits


def edited_choices(
    opened: Collection[Item], ticked: Collection[Item], current: Collection[Item]
) -> set[Item]:
    """Return `current`, with the boxes that were ticked and without those that were unticked."""
    added, removed = set(ticked) - set(opened), set(opened) - set(ticked)
    return (set(current) | added) - removed
