"""Guessing what each column of a list means."""

from collections.abc import Mapping
from typing import NamedTuple

from facevote_console.importers.lists import answers, headings
from facevote_console.importers.lists.dates import DateOrder, is_date
from facevote_console.importers.lists.meanings import IDENTIFYING, Meaning
from facevote_console.importers.lists.possible_limits import could_be_limit
from facevote_console.importers.lists.sheet import Sheet

__all__ = ["Column", "Meaning", "guess"]

SAMPLES, SAMPLE_LENGTH = 3, 40


class Column(NamedTuple):
    heading: str
    meaning: Meaning | None  # None if it is not understood
    samples: list[str]
    could_be_limit: bool  # so it must not be passed over unless someone says so
    key: str  # under which its meaning is remembered
    remembered_order: DateOrder | None = None  # if its dates were read as someone once confirmed


def guess(sheet: Sheet, remembered: Mapping[str, str] | None = None) -> list[Column]:
    """Return each column with its likely meaning. `remembered` has meanings by `Column.key`."""
    keys = [headings.heading_key(heading) for heading in sheet.headings]
    cells = [sheet.different_cells(at) for at in range(len(keys))]
    chosen = _chosen_before(keys, remembered or {})
    meanings = [
        chosen.get(at) or _likely_meaning(heading, cells[at])
        for at, heading in enumerate(sheet.headings)
    ]
    _keep_best_of_each(sheet, meanings, chosen)
    _settle_half_a_name(sheet, meanings)
    return [
        Column(
            heading,
            meaning,
            [cell[:SAMPLE_LENGTH] for cell in found[:SAMPLES]],
            meaning is None and could_be_limit(heading, found),
            key,
        )
        for heading, meaning, found, key in zip(sheet.headings, meanings, cells, keys)
    ]


def _chosen_before(keys: list[str], remembered: Mapping[str, str]) -> dict[int, Meaning]:
    """Return the remembered meanings by position, for the headings that tell a column apart."""
    return {
        at: Meaning(remembered[key])
        for at, key in enumerate(keys)
        if key and keys.count(key) == 1 and remembered.get(key) in list(Meaning)
    }


def _likely_meaning(heading: str, cells: list[str]) -> Meaning | None:
    key, meaning = headings.heading_key(heading), headings.meaning_of(heading)
    # Most cells decide, so that one mistyped cell is named as a mistake.
    some = cells[:50]
    if key in headings.ENDS_OVER_DATES and 2 * sum(map(is_date, some)) > len(some):
        return Meaning.ENDS
    if key in headings.ALLOWED_OVER_STATUSES and _are_statuses(some):
        return Meaning.ALLOWED
    words = [cell for cell in some if not cell.isdigit()]
    # "Member" or "Badge" may stand over yes and no. But "Sim" and "Tak" are also names.
    could_ask = meaning in (Meaning.NAME, Meaning.EMAIL, Meaning.CARD) and "name" not in key
    if could_ask and words == some and _are_statuses(words):
        return None
    if key == "facility" and words:
        return None  # They are the names of buildings.
    return meaning


def _are_statuses(cells: list[str]) -> bool:
    return bool(cells) and all(answers.is_allowed(cell) is not None for cell in cells)


def _keep_best_of_each(
    sheet: Sheet, meanings: list[Meaning | None], chosen: dict[int, Meaning]
) -> None:
    """Of "Work e-mail" and "Home e-mail", keep the likelier, in whichever order they stand."""
    ranks = [
        -1 if at in chosen else headings.RANKS.get(headings.known_key(heading) or "", 0)
        for at, heading in enumerate(sheet.headings)
    ]
    for meaning in IDENTIFYING:
        rivals = [at for at, each in enumerate(meanings) if each == meaning]
        for at in rivals:
            if ranks[at] > min(ranks[rival] for rival in rivals):
                meanings[at] = None


def _settle_half_a_name(sheet: Sheet, meanings: list[Meaning | None]) -> None:
    """Take "Name" as the first name beside "Surname", and as the last beside "Vorname"."""
    halves = {Meaning.FIRST_NAME, Meaning.LAST_NAME}
    given = halves.intersection(meanings)
    if Meaning.NAME not in meanings or len(given) != 1:
        return
    name, half = meanings.index(Meaning.NAME), meanings.index(next(iter(given)))
    if "full" in sheet.headings[name].casefold():
        return
    pairs = [(row.cells[half], row.cells[name]) for row in sheet.rows if row.cells[half]]
    repeats = sum(part.casefold() in whole.casefold() and " " in whole for part, whole in pairs)
    if 2 * repeats < len(pairs):
        meanings[name] = (halves - given).pop()
