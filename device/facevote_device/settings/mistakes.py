"""What can be wrong with settings that have the right keys and types."""

import re
from collections.abc import Container, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple
from zoneinfo import available_timezones

from facevote_access.hours import HoursError, parse_hours
from facevote_access.moments import parse_moment
from facevote_access.protocol import is_empty_zone
from facevote_access.redaction import name_hash
from facevote_device.settings.address import clean_url, is_stream
from facevote_device.settings.schema import Rule, Settings
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key, suggestion

SEPARATOR = re.compile(r"""[,;/|&+\n\t"\u201c\u201d\u3001\uff0c]|\sand\s""", re.IGNORECASE)

UNITS = {
    "zone": "write [left, top, right, bottom] as shares of the view, as in [0.3, 0.0, 0.7, 1.0]",
    "key": "write 32 hexadecimal digits, as `openssl rand -hex 16` prints",
    "near": "write a share of the picture's shorter side, as in 0.18",
}


class Mistake(Exception):
    """`words` lead to the line: each is sought from where the one before it was found."""

    def __init__(self, problem: str, *words: str) -> None:
        self.problem, self.words = problem, words


class Names(NamedTuple):
    members: Sequence[str]
    ever: Container[str] = ()  # the hashes of all that this door has had


def check_values(settings: Settings) -> None:
    try:
        _ = settings.access.zone
    except (KeyError, ValueError, OSError):
        zone = str(settings.access.timezone)
        hint = suggestion(zone, available_timezones())
        raise Mistake(f'unknown time zone "{zone}"{hint}', "timezone") from None
    _check_rule(Rule(settings.access.hours), settings, "access")
    for name, rule in [*settings.groups.items(), *settings.people.items()]:
        _check_rule(rule, settings, name)
    for mode, hours in settings.modes.hours.items():
        _check_rule(Rule(hours), settings, mode)
    _check_readers(settings)
    spellings: dict[str, str] = {}
    for name in settings.people:
        if spellings.setdefault(name_key(name), name) != name:
            raise Mistake(f'"{name}" has two [people] tables', "people", name)
    _check_wiring(settings)


def _check_rule(rule: Rule, settings: Settings, table: str) -> None:
    try:
        parse_hours(tuple(rule.hours or ()))
    except HoursError as error:
        raise Mistake(f"hours: {error}", table, error.text) from None
    moments = []
    for key, text in (("starts", rule.starts), ("expires", rule.expires)):
        try:
            if text is not None:
                moments.append(parse_moment(text, settings.access.zone, key == "expires"))
        except ValueError as error:
            raise Mistake(f"{key}: {error}", table, key) from None
    if len(moments) == 2 and moments[0] >= moments[1]:
        raise Mistake("it expires before it starts", table, "expires")


def _check_readers(settings: Settings) -> None:
    users: dict[str, str] = {}
    for name, reader in settings.readers.items():
        if users.setdefault(reader.device, name) != name:
            raise Mistake(f"{name} and {users[reader.device]} are one device", name, "device")
        if reader.kind == "osdp" and not reader.key:
            raise Mistake(f"{name}: an OSDP reader needs its key; {UNITS['key']}", "readers", name)


def _check_wiring(settings: Settings) -> None:
    users: dict[int, str] = {}
    for part, pin in settings.pins.items():
        if users.setdefault(pin, part) != part:
            raise Mistake(f"{part} and {users[pin]} both use pin {pin}", part, "pin")
    if (mqtt := settings.mqtt) and mqtt.ca_file and not mqtt.tls:
        raise Mistake("mqtt: ca_file is set, but tls is false", "mqtt", "ca_file")
    if (zone := settings.recognition.zone) and is_empty_zone(zone):
        raise Mistake(f"the zone is empty; {UNITS['zone']}", "recognition", "zone")
    # The door sets aside whatever it finds in place of its log.
    if PurePath(settings.log.path or "").suffix.lower() in (".toml", ".onnx", ".pem"):
        raise Mistake('log.path needs a file of its own, such as "door.sqlite"', "log", "path")
    try:
        if is_stream(source := str(settings.camera.source)):
            clean_url(source)
    except FacevoteError as error:
        raise Mistake(str(error), "camera", "source") from None


def mentions(settings: Settings) -> Iterator[tuple[str, str]]:
    """Yield each name in the settings, after the key that it stands under."""
    yield from (("absent", name) for name in settings.access.absent)
    yield from (("revoked", name) for name in settings.access.revoked)
    yield from (("people", name) for name in settings.people)
    for group in settings.groups.values():
        yield from (("members", name) for name in group.members)


def check_names(settings: Settings, names: Names) -> None:
    members = {name_key(name) for name in names.members}
    absent = {name_key(name) for name in settings.access.absent}
    for where, name in mentions(settings):
        if name_key(name) in members or name_hash(name) in names.ever:
            continue
        if parts := _parts(name, members):
            apart = ", ".join(f'"{part}"' for part in parts)
            problem = f'"{name}" is read as one name, and nobody has it: write {apart}'
            raise Mistake(f"{where}: {problem}", where, name)
        if name_key(name) not in absent:
            hint = suggestion(name, names.members)
            hint += "; if they are not enrolled, list them in access.absent"
            raise Mistake(f'{where}: the model has nobody called "{name}"{hint}', where, name)


def _parts(text: str, members: set[str]) -> list[str] | None:
    """Split a text that holds a member's name. A member Ada is no part of "Ada Lovelace"."""
    parts = [name for part in SEPARATOR.split(text) if (name := part.strip(" .'[]\u2018\u2019"))]
    if any(name_key(part) in members for part in parts):
        return parts
    words = text.split()
    return words if words and all(name_key(word) in members for word in words) else None
