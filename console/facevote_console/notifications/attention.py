"""What needs someone's attention, the most urgent first."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from facevote.summary import first_of, plural
from facevote_access.protocol import Status
from facevote_access.view import TURN_FPS
from facevote_console.doors.doors import Door
from facevote_console.history import changes, refusals
from facevote_console.history.labels import trouble_in_words
from facevote_console.people import review
from facevote_console.site.core import Site

Level = Literal["urgent", "warning", "note"]
WRONG_CLOCK = 60  # seconds
LISTED = 5
FINDINGS = {
    "same person": "{0} and {1} seem to be one person, and may be refused. Erase one of them.",
    "barred": "{0} and {1} seem to be one person, who is revoked, so both are refused. "
    "If they are two people, delete the photos of the revoked one.",
    "look-alike": "{0} and {1} look alike. More photos of each will help.",
    "not enrolled": "{0} cannot be recognised: their photos are unusable, or show several people.",
    "stranger": "A face that is kept out looks like {0}. If it is theirs, they may be refused.",
}
UNRECEIVED = """
    number > (SELECT has_number FROM doors WHERE id = ?1) AND coalesce(door, ?1) = ?1
    AND (coalesce(old_sentence, '') NOT LIKE 'revoked%' OR EXISTS (
        SELECT 1 FROM memberships AS m JOIN admissions AS a USING (grp)
        WHERE a.door = ?1 AND m.person = changes.person
    ))
"""


class Item(NamedTuple):
    level: Level
    text: str
    link: str


def items(site: Site, doors: list[Door]) -> list[Item]:
    found = [item for door in doors for item in of_door(site, door)]
    found += [*_of_site(site), *_of_turns(site, doors), *_of_nights(site, doors), *_of_people(site)]
    return sorted(found, key=lambda item: ("urgent", "warning", "note").index(item.level))


def unreceived(
    site: Site, door: Door, limit: int, only_refusals: bool = False
) -> list[changes.Change]:
    """The changes that may bear on a door, and that it has not confirmed."""
    if door.has_rules or door.state == "waiting" or not door.seen:
        return []
    return changes.select(
        site,
        UNRECEIVED + "AND (old_sentence LIKE 'revoked%' OR kind = 'person-erased')" * only_refusals,
        [door.id],
        limit,
    )


def of_door(site: Site, door: Door) -> Iterator[Item]:
    link = f"/doors/{door.id}"
    if missed := unreceived(site, door, 200, only_refusals=True):
        told = first_of([change.what for change in missed], LISTED)
        yield Item("urgent", f"{door.name} has not yet heard that you {told}.", link)
    if door.state == "waiting":
        yield Item("note", f"{door.name} is waiting to be paired.", link)
    elif door.state == "paired" and not door.status:
        rest = "It goes on with its last rules, if it is running."
        yield Item("warning", f"{door.name} is offline. {rest}", link)
    elif door.state == "paired" and door.status:
        for code, reason in door.status.standing:
            level: Level = "warning" if code == "camera-slow" else "urgent"
            yield Item(level, f"{door.name}: {trouble_in_words(door.status, code, reason)}", link)
        if text := _missing_proof(door.name, door.status):
            yield Item("warning", text, link)
        if abs(ahead := door.clock_ahead or 0) > WRONG_CLOCK:
            off = f"{plural(round(abs(ahead) / 60), 'minute')} {'fast' if ahead > 0 else 'slow'}"
            yield Item("warning", f"The clock of {door.name} is {off}, and so are its hours.", link)


def _missing_proof(name: str, status: Status) -> str | None:
    """Say what fools a door that asks for no turn."""
    opens = f"opens {name}" if status.has_lock else f"passes for a member at {name}"
    if not status.checks_pictures:
        return (
            f"A cut-out print {opens}, and so does any photo or screen: "
            "its door.toml has require_spoof_check = false."
        )
    if status.needs_turn is None:
        return (
            f"A cut-out print {opens} until that door is upgraded. People must then turn their "
            f"head, and a camera under {TURN_FPS} frames a second often misses that. This door "
            "cannot report its rate yet; the installer warns of a slow camera if it can tell."
        )
    if not status.needs_turn:
        return f"A cut-out print {opens}: its door.toml has require_turn = false."
    return None


def _of_turns(site: Site, doors: list[Door]) -> Iterator[Item]:
    """Name the members who keep failing to turn, at doors that may still ask for it."""
    asking = {
        door.id: door
        for door in doors
        if door.state == "paired" and (door.status is None or door.status.needs_turn)
    }
    failing = [row for row in refusals.failing_to_turn(site) if row["door"] in asking]
    for row in failing[:LISTED]:
        door = asking[row["door"]]
        text = f"{row['name']} was refused {row['count']} times at {door.name} for not turning."
        remedy = "they can use their" if row["has_key"] else "give them a"
        text += f" If they cannot turn their head, {remedy} PIN or card."
        if door.status and not door.status.reads:
            text += " That door needs a keypad or a card reader first."
        yield Item("note" if row["has_key"] else "warning", text, f"/people/{row['id']}#keys")
    if others := list(dict.fromkeys(row["name"] for row in failing[LISTED:])):
        text = f"Also refused again and again for not turning: {first_of(others, LISTED)}."
        yield Item("note", text, "/history?show=denied&code=no-turn")


def _of_nights(site: Site, doors: list[Door]) -> Iterator[Item]:
    """Offer faces under infrared, at doors where that would let in someone who was refused."""
    refused = refusals.without_colour(site)
    for door in doors:
        if door.state != "paired" or door.infrared_face or door.id not in refused:
            continue
        if door.status and door.status.needs_turn and not door.status.infrared_face:
            text = (
                f"{door.name} refused {plural(refused[door.id], 'member')} this week because its "
                "camera saw no colour, as at night. An owner can let faces in under infrared "
                "(infrared_face). No real attack under infrared has been tested."
            )
            yield Item("warning", text, f"/doors/{door.id}#infrared")


def _of_site(site: Site) -> Iterator[Item]:
    db = site.db
    if site.folder.is_nearly_full:
        text = "The console's disk is nearly full. Revoking still works; photos and visits wait."
        yield Item("urgent", text, "/settings")
    if db.fact("restored"):
        text = "This site was restored from a backup. Check who is back, and who is missing."
        yield Item("urgent", text, "/settings#backups")
    for name, stamp in db.all(
        "SELECT people.name, max(stamp) FROM events JOIN people ON people.id = person "
        f"WHERE code = 'duress' AND stamp > ? GROUP BY person LIMIT {LISTED}",
        site.clock.stamp() - 86400,
    ):
        text = (
            f"{name} typed their duress PIN at {datetime.fromtimestamp(stamp, site.zone):%a %H:%M}."
        )
        yield Item("urgent", f"{text} They may be in danger.", "/history?show=alarm")
    if db.one("SELECT 1 FROM webhooks WHERE failure NOT NULL"):
        yield Item("warning", "A webhook is failing.", "/settings#webhooks")
    recent = "SELECT count(*) FROM events WHERE event = 'alarm' AND stamp > ? AND NOT replay"
    if count := db.value(recent, site.clock.stamp() - 86400):
        yield Item("warning", f"{plural(count, 'alarm')} in the last day.", "/history?show=alarm")
    if count := db.value("SELECT count(*) FROM kept_out WHERE review < ?", site.clock.stamp()):
        text = f"It is time to look again at {plural(count, 'face')} that you keep out."
        yield Item("note", text, "/review#kept-out")
    if count := review.waiting(site):
        yield Item("note", f"{plural(count, 'visit')} to review.", "/review")


def _of_people(site: Site) -> Iterator[Item]:
    if held := site.db.column("SELECT name FROM people WHERE held"):
        text = (
            f"The restore revoked {first_of(held, LISTED)}, who had lost access since the backup."
        )
        yield Item("warning", text, "/people?only=held")
    waiting = "SELECT name FROM people WHERE id IN (SELECT person FROM photos WHERE is_pending)"
    if names := site.db.column(waiting):
        yield Item(
            "note", f"Photos of {first_of(names, LISTED)} await approval.", "/people?only=pending"
        )
    yield from findings(site)


def findings(site: Site, person: str | None = None) -> Iterator[Item]:
    """What the last training noticed."""
    for kind, id, *names in site.db.all(
        "SELECT iif(kind = 'same person' AND a.revoked != b.revoked, 'barred', kind), a.id, "
        " a.name, b.name FROM findings JOIN people AS a ON a.id = person "
        "LEFT JOIN people AS b ON b.id = other WHERE ?1 IS NULL OR ?1 IN (person, other) "
        f"ORDER BY kind = 'look-alike' LIMIT {LISTED}",
        person,
    ):
        level: Level = "note" if kind == "look-alike" else "warning"
        yield Item(level, FINDINGS[kind].format(*names), f"/people/{id}")
