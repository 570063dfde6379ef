"""Changes to ways out, and roll calls. A tick is no change: it goes with its roll call."""

from facevote_console.changes.kind import Fields, Kind


def _counts(before: Fields, after: Fields) -> str:
    return f"{after['accounted']:,} accounted for, {after['unaccounted']:,} not"


WAY_OUT_MARKED = Kind("way-out-marked", "marked a door as a way out")
WAY_OUT_UNMARKED = Kind("way-out-unmarked", "marked a door as a way in")
ROLL_CALL_BEGUN = Kind("roll-call-begun", "began a roll call")
ROLL_CALL_ENDED = Kind("roll-call-ended", "ended a roll call", _counts)
