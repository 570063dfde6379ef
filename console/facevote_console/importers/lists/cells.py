"""Reading one cell of a list. Each function raises `Refused` for a cell that cannot be trusted."""

import re
import unicodedata
from collections.abc import Collection

from facevote_console.errors import Refused
from facevote_console.importers.lists import answers
from facevote_models.names import name_key, tidy, without_invisible

# The ways in which an export tells a spreadsheet to leave a number or a formula as text.
AS_TEXT = re.compile(r"""="(.*)"|'([-+=@].*|\d[^']*)""")
SPREADSHEET_ERROR = re.compile(r"#(?:[A-Z/0]+[!?]|N/A|NV|#+)|Err:\d+")
UNCALCULATED = "#UNCALCULATED!"  # stands for a formula that was saved without its result
SHORTENED = re.compile(r"\d(?:[.,]\d+)?E\+\d+|\d[.,]\d+E\d+", re.IGNORECASE)
TIME_OR_DATE = re.compile(r"\d+:\d\d:\d\d(?: [AP]M)?|\d{4}-\d\d-\d\d(?: \d\d:\d\d.*)?")
# What is left of a letter that was saved in one encoding and read in another.
GARBLED = re.compile(
    r"\ufffd|[?£¥³¹¯¿¼¾±¶\u02c6‡ƒ†‰][^\W\d]|[^\W\d][£¥³¹¯¿¼¾±¶\u02c6‡ƒ†‰]|[a-z][ŽŸŠŒ]|[ÃÅÄ][\xa1-\xbf]"
    r"|\b[À-ÿ]{4,}\b"
)
# Cards are printed as "044,28761", so a comma parts only numbers that are too long for that.
BETWEEN_CARDS = re.compile(r"[;|\r\n]|(?<=[\w:]{6}), ?(?=[\w:]{6})")
LONGEST_BESIDE_FACILITY = 6  # digits, in a card of 37 bits


class UnknownWord(Refused):
    """A cell has a word that is no known answer. Many rows may have the same one."""


def cleaned(cell: str) -> str:
    """Return a cell without what only its way of being saved added to it."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", without_invisible(cell)).replace("\xa0", " ")
    cell = cell.strip()
    if cell.startswith(("=", "'")) and (found := AS_TEXT.fullmatch(cell)):
        return (found[1] or found[2] or "").strip()
    return cell


def one_line(cell: str) -> str:
    return tidy(" ".join(cell.split()))


def quoted(cell: str) -> str:
    return f"“{one_line(cell[:40])}”"


def check_calculated(cell: str) -> None:
    if cell == UNCALCULATED or cell.startswith("="):
        raise Refused(
            "This formula was saved without its result. Open the file in a spreadsheet, and save "
            "it again."
        )
    if SPREADSHEET_ERROR.fullmatch(cell):
        raise Refused(f"The spreadsheet has the error {quoted(cell)} here.")


def name(cell: str) -> str:
    if GARBLED.search(cell):
        raise Refused(f"Some letters of {quoted(cell)} were lost. Save the list as “CSV UTF-8”.")
    return one_line(cell)


def number(cell: str) -> str:
    """Return an id or a card's number as it was typed, unless a spreadsheet has rounded it."""
    if SHORTENED.fullmatch(cell):
        raise Refused(
            f"A spreadsheet has shortened this number to {quoted(cell)}, and digits are lost. "
            "Format the column as text, and enter the number again."
        )
    return cell[:-2] if re.fullmatch(r"\d+\.0", cell) else one_line(cell)


def email(cell: str) -> str:
    """Return the address alone, also from "Ada <ada@example.org>" or a link."""
    found = re.fullmatch("[^<>@]*<([^<>]+)>", cell)
    return one_line(found[1] if found else cell).removeprefix("mailto:")


def groups(cell: str, known: Collection[str]) -> list[str] | None:
    """Split a cell into groups' names. `known` are the site's, as keys, and may hold commas."""
    if name_key(cell) in known:
        return [one_line(cell)]
    if answers.is_blank(cell):
        return [] if cell.casefold() == "none" else None
    names: list[str] = []
    for part in re.split("[;|\r\n]", cell):
        names += [part] if name_key(part) in known else part.split(",")
    return [one_line(each) for each in names if each.strip()] or None


def cards(cell: str, facility: str | None) -> list[str]:
    """Split a cell into cards. `facility` is None if the list has no column for it."""
    if TIME_OR_DATE.fullmatch(cell):
        raise Refused(
            f"A spreadsheet has turned this card's number into the time or date {quoted(cell)}. "
            "Format the column as text, and enter the number again."
        )
    numbers = [number(each.strip()) for each in BETWEEN_CARDS.split(cell) if each.strip()]
    return [each if facility is None else _with_facility(each, facility) for each in numbers]


def _with_facility(card: str, facility: str) -> str:
    if answers.is_blank(facility):
        if card.isdecimal() and len(card.lstrip("0")) <= LONGEST_BESIDE_FACILITY:
            raise Refused("This card has no facility code. Without one it is a different card.")
        return card
    facility = number(facility)
    if not facility.isdecimal():
        raise Refused(f"This card's facility code, {quoted(facility)}, is not a number.")
    own_facility, _, own_number = card.rpartition(":")
    is_another = own_facility and own_facility.lstrip("0") != facility.lstrip("0")
    if is_another or not own_number.isdecimal():
        raise Refused("Beside a facility code, write only the card's number, in digits.")
    return f"{facility}:{own_number}"


def allowed(cell: str, column: Collection[str]) -> bool | None:
    """Read a cell that says who is allowed. `column` has the `answer_key` of each filled cell."""
    if answers.is_blank(cell):
        # Where people are only ever ticked, a blank is the way to say no.
        is_no = cell.casefold() == "none" or (column and answers.TICKS.issuperset(column))
        return False if is_no else None
    if cell in ("x", "X") and any(key != "x" and key in column for key in answers.YES):
        raise Refused(f"{quoted(cell)} could be a tick or a cross. Write yes or no.")
    choices = "yes, active or current to let them in, or no, inactive, left or on leave to revoke"
    return _understood(cell, answers.is_allowed(cell), choices)


def barred(cell: str) -> bool:
    return _understood(cell, answers.is_barred(cell), "yes or no")


def consent(cell: str) -> bool:
    return _understood(cell, answers.yes_or_no(cell), "yes or no")


def _understood(cell: str, answer: bool | None, choices: str) -> bool:
    if answer is None:
        raise UnknownWord(f"{quoted(cell)} is not understood. Write {choices}.")
    return answer
