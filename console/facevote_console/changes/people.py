"""Changes to people and their keys."""

from facevote_console.changes.kind import Kind

PERSON_RENAMED = Kind(
    "person-renamed", "renamed {person}", lambda before, _: f"was {before['name']}"
)
PERSON_ERASED = Kind("person-erased", "erased {person}")
