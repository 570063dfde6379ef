"""Reading door.toml, with errors that point at the line."""

import os
import re
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import msgspec
import platformdirs
from msgspec.structs import replace

from facevote_device.access.hours import parse_span
from facevote_device.config.settings import SETTINGS_VERSION, Group, Rule, Section, Settings
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key, suggestion

INSTALLED = Path("/etc/facevote/door.toml")
MAX_SETTINGS_BYTES = 2**22
COMMENT = re.compile(r"""(".*?"|'.*?')|#.*""")  # a string is matched only to be kept


class SettingsError(FacevoteError):
    pass


class _Mistake(Exception):
    """`words` lead to the line: each is sought from where the one before it was found."""

    def __init__(self, problem: str, *words: str) -> None:
        self.problem, self.words = problem, words


def default_path() -> Path | None:
    """Settings that exist but cannot be read are an error later, and never mean "no rules"."""
    if named := os.environ.get("FACEVOTE_CONFIG"):
        return Path(named)
    return INSTALLED if os.path.lexists(INSTALLED) else None


def log_path(settings: Settings) -> Path:
    return Path(settings.log.path or platformdirs.user_state_path("facevote") / "door.sqlite")


def load_settings(path: Path | None, people: Collection[str] | None = None) -> Settings:
    """With the model's `people`, every name is checked too."""
    if path is None:
        return Settings()
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SETTINGS_BYTES + 1)
        if len(data) > MAX_SETTINGS_BYTES:
            raise SettingsError(f"it is larger than the limit of {MAX_SETTINGS_BYTES >> 20} MB")
        return _anchored(parse_settings(data.decode("utf-8-sig"), people), path.absolute().parent)
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: save it as UTF-8") from None
    except (OSError, SettingsError) as error:
        raise SettingsError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def refused_names(path: Path | None) -> list[str]:
    """Whom a file refuses, even if it has mistakes elsewhere."""
    try:
        table = tomllib.loads(path.read_text("utf-8-sig")) if path else {}
        lists = (table.get("access", {}).get(key, []) for key in ("revoked", "absent"))
        return [name for names in lists for name in msgspec.convert(names, list[str])]
    except (OSError, ValueError, AttributeError, RecursionError, msgspec.ValidationError):
        return []


def parse_settings(text: str, people: Collection[str] | None = None) -> Settings:
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"not valid TOML: {error}") from None
    if not table:  # as it is for a moment while an editor saves it
        raise SettingsError(f"it is empty; the least it can say is version = {SETTINGS_VERSION}")
    try:
        settings = _convert(table)
        _check(settings)
        if people is not None:
            _check_names(settings, people)
    except _Mistake as mistake:
        raise SettingsError(_line(text, mistake.words) + mistake.problem) from None
    return settings


def _convert(table: dict[str, Any]) -> Settings:
    if isinstance(version := table.get("version"), int) and version > SETTINGS_VERSION:
        raise _Mistake(f"version {version} needs a newer facevote", "version")
    # Named tables go first, one at a time, since msgspec's errors leave out their names.
    for section, kind in (("groups", Group), ("people", Rule)):
        named = table.get(section)
        for name, rule in named.items() if isinstance(named, dict) else ():
            _convert_part(rule, kind, section, name)
    return _convert_part(table, Settings)


def _convert_part(table: Any, kind: type, *above: str) -> Any:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        words = [*above, *re.findall(r"[a-z_]+", place)]
        where = f"{'.'.join(words)}: " if words else ""
        if unknown := re.search(r"unknown field `(.*)`", problem, re.DOTALL):
            homes = {
                key: part for part in Section.__subclasses__() for key in part.__struct_fields__
            }
            is_misplaced = unknown[1] in homes
            hint = (
                " (is it under the right [table]?)"
                if is_misplaced
                else suggestion(unknown[1], [*homes, "members"])
            )
            raise _Mistake(f'{where}unknown key "{unknown[1]}"{hint}', *words, unknown[1]) from None
        problem = problem.replace("Object missing required field", "needs the key")
        problem += "; put it in quotes" * problem.startswith("Expected `str")
        problem = problem.replace("Invalid enum value", "not one of the allowed values:")
        raise _Mistake(where + problem.replace("`", '"'), *words) from None


def _check(settings: Settings) -> None:
    rules = [*settings.groups.values(), *settings.people.values()]
    for text in [*settings.access.hours, *(text for rule in rules for text in rule.hours or ())]:
        try:
            parse_span(text)
        except ValueError as error:
            raise _Mistake(f"hours: {error}", text) from None
    if (zone := settings.access.timezone) is not None:
        try:
            ZoneInfo(zone)
        except (KeyError, ValueError, OSError):
            hint = suggestion(zone, available_timezones())
            raise _Mistake(f'unknown time zone "{zone}"{hint}', "timezone") from None
    users: dict[int, str] = {}
    for part, pin in settings.pins.items():
        if users.setdefault(pin, part) != part:
            raise _Mistake(f"{part} and {users[pin]} both use pin {pin}", part, "pin")
    spellings: dict[str, str] = {}
    for name in settings.people:
        if spellings.setdefault(name_key(name), name) != name:
            raise _Mistake(f'"{name}" has two [people] tables', "people", name)
    if (mqtt := settings.mqtt) and mqtt.ca_file and not mqtt.tls:
        raise _Mistake("mqtt: ca_file is set, but tls is false", "mqtt", "ca_file")


def _check_names(settings: Settings, people: Collection[str]) -> None:
    def mentions() -> Iterator[tuple[str, str]]:
        yield from (("revoked", name) for name in settings.access.revoked)
        yield from (("people", name) for name in settings.people)
        for group in settings.groups.values():
            yield from (("members", name) for name in group.members)

    known = {name_key(name) for name in [*people, *settings.access.absent]}
    for where, name in mentions():
        if name_key(name) not in known:
            hint = (
                f"{suggestion(name, people)}; if they are not enrolled, list them in access.absent"
            )
            raise _Mistake(f'{where}: the model has nobody called "{name}"{hint}', where, name)


def _line(text: str, words: tuple[str, ...]) -> str:
    lines, at = COMMENT.sub(r"\1", text).split("\n"), None
    for word in words:
        pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        at = next((n for n in range(at or 0, len(lines)) if pattern.search(lines[n])), at)
    return "" if at is None else f"line {at + 1}: "


def _anchored(settings: Settings, folder: Path) -> Settings:
    """Paths are relative to the settings file."""
    if settings.log.path:
        path = os.fspath(folder / os.path.expanduser(settings.log.path))  # noqa: PTH111 - never raises
        settings = replace(settings, log=replace(settings.log, path=path))
    if (mqtt := settings.mqtt) and mqtt.ca_file:
        settings = replace(settings, mqtt=replace(mqtt, ca_file=os.fspath(folder / mqtt.ca_file)))
    source = str(settings.camera.source)
    if os.path.isfile(folder / source):  # noqa: PTH113 - unlike Path.is_file, it never raises
        settings = replace(settings, camera=replace(settings.camera, source=str(folder / source)))
    return settings
