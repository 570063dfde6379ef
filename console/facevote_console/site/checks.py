"""Checking what people type."""

import unicodedata

from facevote_access.hours import Hours, HoursError, parse_hours
from facevote_access.moments import parse_moment
from facevote_console.errors import Conflict, Refused
from facevote_console.limits import MAX_NAME, MAX_SPANS
from facevote_console.site.core import Site
from facevote_models.names import name_key, printable, tidy

# They would turn the text round them back to front, or hide a difference between two names.
INVISIBLE = dict.fromkeys([0x200B, 0xFEFF, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])


def clean_name(text: str) -> str:
    name = tidy(" ".join(text.translate(INVISIBLE).split()))
    if all(unicodedata.category(letter)[0] in "CZ" for letter in name):
        raise Refused("Give a name.", "name")
    if len(name) > MAX_NAME:
        raise Refused(f"A name can have at most {MAX_NAME} letters.", "name")
    return name


def free_name(site: Site, table: str, text: str, own: str | int | None = None) -> dict[str, str]:
    """The columns `name` and `key`, for a name that no other row has."""
    name = clean_name(text)
    twin = site.db.one(f"SELECT id, name FROM {table} WHERE key = ?", name_key(name))
    if twin and twin["id"] != own:
        raise Conflict(
            f"The name “{twin['name']}” is taken. Add something to tell them apart.", "name"
        )
    return {"name": name, "key": name_key(name)}


def checked_period(site: Site, starts: str | None, ends: str | None) -> dict[str, str | None]:
    """The columns `starts` and `ends`."""
    texts = {"starts": (starts or "").strip() or None, "ends": (ends or "").strip() or None}
    moments = []
    for field, text in texts.items():
        try:
            moments += [parse_moment(text, site.zone, field == "ends")] if text else []
        except (ValueError, OverflowError):
            problem = (
                f"“{tidy(text or '')[:40]}” is not a date like 2027-03-01 or 2027-03-01 18:00."
            )
            raise Refused(problem, field) from None
    if len(moments) == 2 and moments[0] >= moments[1]:
        raise Refused("It would end before it starts.", "ends")
    return texts


def checked_hours(spans: list[str]) -> Hours:
    if len(spans) > MAX_SPANS:
        raise Refused(f"A week can have at most {MAX_SPANS} spans of hours.", "hours")
    try:
        return parse_hours(tuple(spans))
    except HoursError as error:
        raise Refused(printable(str(error))[:300], "hours") from None


def check_count(site: Site, table: str, most: int, plural: str) -> None:
    if site.db.value(f"SELECT count(*) FROM {table}") >= most:
        raise Conflict(f"A site can have at most {most:,} {plural}.")
