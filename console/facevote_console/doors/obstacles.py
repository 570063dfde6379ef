"""What keeps a door from standing open, in words that follow a colon."""

from facevote_console.doors.doors import Door
from facevote_console.history.labels import OBSTACLES

NO_WORD = "no owner has confirmed that its lock may"


def in_words(door: Door, code: str) -> str:
    """A door has one code for lacking the owner's word and for being given to nobody."""
    if code == "no-access" and not door.may_stand_open:
        return f"{NO_WORD} stand open"
    if code == "no-access" and not door.has_rules:
        return "it has yet to take in the latest changes"
    return OBSTACLES.get(code, code)
