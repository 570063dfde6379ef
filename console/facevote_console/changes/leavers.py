"""Changes to how long leavers' faces, and doors' logs, are kept."""

from facevote.summary import plural
from facevote_console.changes.kind import Fields, Kind
from facevote_console.changes.settings import setting_in_words


def _photos(before: Fields, after: Fields) -> str:
    return plural(before["photos"], "photo")


def _until(before: Fields, after: Fields) -> str:
    return f"until {after['until'] or 'further notice'}"


def _agreed(before: Fields, after: Fields) -> str:
    leavers = setting_in_words("leaver_days", after["leaver_days"])
    return (
        f"days: {after['days']}, snapshot days: {after['snapshot_days']}, leaver days: {leavers}; "
        f"{plural(after['leavers'], 'leaver')} listed"
    )


LEAVER_ERASED = Kind("leaver-erased", "erased the face of {person}, who has left", _photos)
LEAVER_KEPT = Kind("leaver-kept", "chose to keep the face of {person}", _until)
LEAVER_RELEASED = Kind("leaver-released", "stopped keeping the face of {person}")
RETENTION_AGREED = Kind("retention-agreed", "agreed to what is deleted by itself", _agreed)
