"""Reading door.toml, with errors that point at the line."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any, get_args

import msgspec
import platformdirs
from msgspec.structs import replace

from facevote_device.settings.address import without_secrets
from facevote_device.settings.mistakes import UNITS, Mistake, Names, check_names, check_values
from facevote_device.settings.schema import (
    SETTINGS_VERSION,
    Group,
    Reader,
    Rule,
    Settings,
    SettingsError,
)
from facevote_models.names import suggestion

INSTALLED = Path("/etc/facevote/door.toml")
MAX_SETTINGS_BYTES = 2**22
# The only texts in these tables are levels.
WITH_LEVELS = ("lock", "exit_button", "contact", "fire", "doorbell", "indicator", "lamp")
NAMED_TABLES = {"groups": Group, "people": Rule, "readers": Reader}
CURLY_QUOTES = re.compile("[\u2018-\u201f]")
COMMENT = re.compile(r"""(".*?"|'.*?')|#.*""")  # a string is matched only to be kept
NEARLY_BOOLEAN = re.compile(r"=\s*([true]{3,5}|[false]{4,6}|yes|no|on|off)\s*$", re.IGNORECASE)
TRUE_OR_FALSE = "write true or false, in lower case and without quotes"


def default_path() -> Path | None:
    """Return the settings' usual path. A file that cannot be read never means "no rules"."""
    if named := os.environ.get("FACEVOTE_CONFIG"):
        return Path(named)
    return INSTALLED if os.path.lexists(INSTALLED) else None


def log_path(settings: Settings) -> Path:
    return Path(settings.log.path or platformdirs.user_state_path("facevote") / "door.sqlite")


def load_settings(path: Path | None, names: Names | None = None) -> Settings:
    """Read and check the settings. With the door's `names`, every name is checked too."""
    if path is None:
        return Settings()
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SETTINGS_BYTES + 1)
        if len(data) > MAX_SETTINGS_BYTES:
            raise SettingsError(f"it is larger than the limit of {MAX_SETTINGS_BYTES >> 20} MB")
        return _anchored(parse_settings(data.decode("utf-8-sig"), names), path.absolute().parent)
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: save it as UTF-8") from None
    except (OSError, SettingsError) as error:
        raise SettingsError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def parse_settings(text: str, names: Names | None = None) -> Settings:
    try:
        table = msgspec.to_builtins(tomllib.loads(text))  # dates become text
    except (ValueError, RecursionError) as error:
        raise SettingsError(
            without_secrets(f"not valid TOML: {error}") + _hint(text, error)
        ) from None
    if not table:  # as it is for a moment while an editor saves it
        raise SettingsError(f"it is empty; the least it can say is version = {SETTINGS_VERSION}")
    try:
        settings = _convert(table)
        check_values(settings)
        if names is not None:
            check_names(settings, names)
    except Mistake as mistake:
        raise SettingsError(_line(text, mistake.words) + without_secrets(mistake.problem)) from None
    return settings


def _hint(text: str, error: Exception) -> str:
    number = re.search(r"at line (\d+)", str(error))
    line = COMMENT.sub("", text.split("\n")[int(number[1]) - 1]) if number else ""
    if CURLY_QUOTES.search(line):
        return '; use straight quotes ("), not curly ones'
    if NEARLY_BOOLEAN.search(line) and "Invalid value" in str(error):
        return f"; {TRUE_OR_FALSE}"
    if re.search(r"\d[T ]\d\d:\d\d\s*$", line):
        return "; a time needs its seconds: 18:00:00"
    return ""


def _convert(table: dict[str, Any]) -> Settings:
    version = table.get("version")
    if isinstance(version, int) and version > SETTINGS_VERSION:
        raise Mistake(f"version {version} needs a newer facevote", "version")
    for part in (table.get(name) for name in WITH_LEVELS):
        if isinstance(part, dict):
            part |= {key: x.lower() for key, x in part.items() if isinstance(x, str)}
    # Named tables go first, one at a time, since msgspec's errors leave out their names.
    for section, kind in NAMED_TABLES.items():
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
            key, homes = unknown[1], _homes()
            if key in homes:
                hint = f" (it belongs {' or '.join(homes[key])})"
            else:
                hint = suggestion(key, list(homes))
            raise Mistake(f'{where}unknown key "{key[:200]}"{hint}', *words, key) from None
        problem = problem.replace("Object missing required field", "needs the key")
        if problem.startswith("Expected `str"):
            problem += "; put it in quotes"
        if words and words[-1] in UNITS:
            problem += f"; {UNITS[words[-1]]}"
        elif problem.startswith("Expected `bool"):
            problem = TRUE_OR_FALSE
        elif problem.startswith("Expected `array"):
            problem += '; write a list, as in ["one", "two"]'
        problem = problem.replace("Invalid enum value", "not one of the allowed values:")
        raise Mistake(where + problem.replace("`", '"'), *words) from None


def _homes() -> dict[str, list[str]]:
    """Return the places where each key may stand."""
    homes: dict[str, list[str]] = {}
    for table in msgspec.structs.fields(Settings):
        kind = next(iter(get_args(table.type)), table.type)  # an optional table's own type
        if table.name in NAMED_TABLES:
            kind, heading = NAMED_TABLES[table.name], f"[{table.name}.NAME]"
        else:
            heading = f"[{table.name}]"
        keys = getattr(kind, "__struct_fields__", ())
        place = f"in a heading of its own, {heading}" if keys else "above the first table"
        homes.setdefault(table.name, []).append(place)
        for key in keys:
            homes.setdefault(key, []).append(f"under {heading}")
    return homes


def _line(text: str, words: tuple[str, ...]) -> str:
    lines, at = COMMENT.sub(r"\1", text).split("\n"), None
    for word in words:
        pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        at = next((n for n in range(at or 0, len(lines)) if pattern.search(lines[n])), at)
    return "" if at is None else f"line {at + 1}: "


def _anchored(settings: Settings, folder: Path) -> Settings:
    """Return the settings with their paths taken as relative to the settings file."""
    if settings.log.path:
        path = os.fspath(folder / os.path.expanduser(settings.log.path))  # noqa: PTH111 - never raises
        settings = replace(settings, log=replace(settings.log, path=path))
    mqtt, camera, speaker = settings.mqtt, settings.camera, settings.speaker
    if mqtt and mqtt.ca_file:
        settings = replace(settings, mqtt=replace(mqtt, ca_file=os.fspath(folder / mqtt.ca_file)))
    if camera.ca_file:
        settings = replace(settings, camera=replace(camera, ca_file=str(folder / camera.ca_file)))
    if speaker and speaker.sound:
        settings = replace(settings, speaker=replace(speaker, sound=str(folder / speaker.sound)))
    readers = {
        name: replace(x, device=str(folder / x.device)) for name, x in settings.readers.items()
    }
    settings = replace(settings, readers=readers)
    source = str(settings.camera.source)
    if os.path.isfile(folder / source):  # noqa: PTH113 - unlike Path.is_file, it never raises
        settings = replace(settings, camera=replace(settings.camera, source=str(folder / source)))
    return settings
