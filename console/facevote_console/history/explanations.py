"""Why a door did what it did, and what would change that.

It goes by the code that the door logged at the time, and never by today's rules.
"""

from importlib.resources import files
from typing import NamedTuple

import msgspec

from facevote_console.history.history import Event
from facevote_console.site.core import Role


class Place(NamedTuple):
    label: str
    address: str  # "{door}" and "{person}" stand for their ids
    needs: Role = "viewer"


class Explanation(msgspec.Struct, frozen=True):
    why: str
    remedy: str | None = None
    places: tuple[str, ...] = ()


PLACES = {
    "person": Place("Their page", "/people/{person}"),
    "keys": Place("Their PIN and cards", "/people/{person}#keys"),
    "people": Place("People", "/people"),
    "passes": Place("Guest passes", "/passes"),
    "cards": Place("Cards", "/cards", "manager"),
    "review": Place("Review", "/review", "manager"),
    "groups": Place("Groups", "/access#groups"),
    "holidays": Place("Holidays", "/access#holidays"),
    "now": Place("Now", "/"),
    "door": Place("The door's page", "/doors/{door}"),
    "aim": Place("Aim the camera", "/doors/{door}/aim", "owner"),
    "sign": Place("Print a sign", "/doors/{door}/sign", "owner"),
    "settings": Place("Settings", "/settings", "owner"),
}
EXPLANATIONS = msgspec.toml.decode(
    (files(__package__) / "explanations.toml").read_bytes(), type=dict[str, dict[str, Explanation]]
)
FROM_A_NEWER_DOOR = Explanation(
    "The door gave a reason that this console is too old to explain.",
    "Go by the door's own words, and upgrade the console.",
    ("door",),
)


def explain(event: Event) -> Explanation | None:
    """Return None for an event that is no visit and no alarm, such as a start."""
    if event.event not in EXPLANATIONS:
        return None
    return EXPLANATIONS[event.event].get(event.code, FROM_A_NEWER_DOOR)


def places(event: Event, explanation: Explanation) -> list[Place]:
    """Return the pages on which this is mended, less those that do not fit its visitor."""
    unfit = {"people", "passes"} if event.person_id else {"person", "keys"}
    names = [name for name in explanation.places if name not in unfit] or ["door"]
    ids = {"door": event.door_id, "person": event.person_id}
    return [PLACES[name]._replace(address=PLACES[name].address.format(**ids)) for name in names]
