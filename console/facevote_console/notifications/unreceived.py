"""What a door has not yet received, in words."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import select

from facevote.summary import first_of, plural
from facevote_access.compare import Excess
from facevote_access.compare_openings import Way
from facevote_console.changes.doors import PAIR_WORDS
from facevote_console.db.tables.access import PASSES
from facevote_console.doors import confirmed
from facevote_console.doors.confirmed import Lag
from facevote_console.doors.doors import Door
from facevote_console.notifications.items import LISTED, Item, names_of
from facevote_console.site.core import Site

OPENS_TOO_MUCH: dict[Way, str] = {
    "standing-open": "stand open, though it no longer should",
    "hours": "stand open by its former hours",
    "nobody-in": "stand open before a member has come in",
    "lock-now": "stand open, though it was told to lock",
    "fire": "go by its former setting in a fire",
    "evacuation": "act as if there were no evacuation",
}
OPENS_TOO_LITTLE: dict[Way, str] = {
    "standing-open": "stay locked when it could stand open",
    "hours": "stay locked in its new open hours",
    "nobody-in": "wait for a member before it stands open",
    "fire": "go by its former setting in a fire",
}


class Unreceived(NamedTuple):
    """Each phrase completes the sentence "It may still ..."."""

    too_much: list[str]
    too_little: list[str]
    is_known: bool


def of_door(site: Site, door: Door) -> Unreceived | None:
    """Return how a door's rules differ from today's, or None if nothing says that they do."""
    behind = confirmed.lag(site, door)
    if behind is None:
        return None
    too_much, too_little = list(_too_much(site, behind)), list(_too_little(site, behind))
    if door.abilities and door.abilities.can_stand_open:  # an older door ignores all of this
        too_much += [OPENS_TOO_MUCH[way] for way in behind.too_much.opening]
        too_little += [
            OPENS_TOO_LITTLE[x] for x in behind.too_little.opening if x in OPENS_TOO_LITTLE
        ]
        if "evacuation" in behind.too_little.opening:
            # A door that an evacuation releases is left unlocked by a missed all-clear.
            graver = too_much if door.on_fire == "release" else too_little
            graver.append("go on with the evacuation")
    if behind.is_known and not (too_much or too_little):
        return None
    return Unreceived(too_much, too_little, behind.is_known)


def items(site: Site, door: Door) -> Iterator[Item]:
    if door.has_rules or not confirmed.is_watched(site, door):
        return
    found, link = of_door(site, door), f"/doors/{door.id}"
    if found is None:
        return
    if door.state == "unpaired":
        text = f"{door.name} has not confirmed that it is unpaired. If it is running, it goes on"
        yield Item("warning", f"{text} with its last rules: switch it off.", link)
        return
    opening = f"{door.name} has not confirmed the latest changes"
    if found.too_much:
        yield Item("urgent", f"{opening}. {_sentences(found.too_much)}", link)
    if found.too_little:
        yield Item("warning", f"{opening}. {_sentences(found.too_little)}", link)
    if not found.is_known and not door.online:
        yield Item("urgent", f"{opening}, and which rules it goes by is not known.", link)


def excess_in_words(site: Site, door: Door) -> str | None:
    """Say what a door may still allow against today's rules, or return None if nothing."""
    found = of_door(site, door)
    if found and found.too_much:
        return _sentences(found.too_much)
    return "Which rules it goes by is not known." if found and not found.is_known else None


def _sentences(phrases: list[str]) -> str:
    """Give each phrase its own subject, or the later ones would read as orders."""
    first, *rest = phrases
    return " ".join([f"It may still {first}.", *(f"It may also {each}." for each in rest)])


def _too_much(site: Site, behind: Lag) -> Iterator[str]:
    excess = behind.too_much
    if excess.lacks_lock_down:
        yield "open despite the lock-down"
    if names := names_of(site, set(excess.people) - behind.unerased):
        yield f"let in {names} when it should not"
    if names := names_of(site, _key_holders(excess) - behind.unerased):
        yield f"take a former PIN or card of {names}"
    if names := _guests(site, excess):
        yield f"take the pass of {names}"
    if behind.unerased:
        erased = plural(len(behind.unerased), "erased person or pass", "erased people or passes")
        is_admitted = behind.unerased & {*excess.people, *excess.passes}
        yield f"{'let in, and hold the data of,' if is_admitted else 'hold the data of'} {erased}"
    for mode in excess.modes:
        yield f"open without both {PAIR_WORDS[mode]}"
    if excess.infrared_with_pin:
        yield "take a face and a PIN under infrared"
    if excess.infrared_face:
        yield "take a face alone under infrared"


def _too_little(site: Site, behind: Lag) -> Iterator[str]:
    shortfall = behind.too_little
    if shortfall.lacks_lock_down:
        yield "be locked down"
    if names := names_of(site, shortfall.people):
        yield f"refuse {names}"
    if names := names_of(site, _key_holders(shortfall)):
        yield f"refuse a new PIN or card of {names}"
    if names := _guests(site, shortfall):
        yield f"refuse the pass of {names}"
    for mode in shortfall.modes:
        yield f"ask for both {PAIR_WORDS[mode]} at hours when it need not"
    if shortfall.infrared_with_pin:
        yield "refuse a face and a PIN under infrared"
    if shortfall.infrared_face:
        yield "refuse a face alone under infrared"


def _key_holders(excess: Excess) -> set[str]:
    """Return the holders of these keys, except those who are named for their access anyway."""
    return set(excess.keys.values()) - set(excess.people)


def _guests(site: Site, excess: Excess) -> str:
    query = select(PASSES.c.name).where(PASSES.c.id.in_(excess.passes)).order_by(PASSES.c.name)
    return first_of(site.db.scalars(query), LISTED) if excess.passes else ""
