"""Changes to accounts' one-time codes, and to tokens' ends."""

from datetime import UTC, datetime

from facevote.summary import plural
from facevote_console.changes.kind import Fields, Kind


def _name(before: Fields, after: Fields) -> str:
    return after["name"]


def _left(before: Fields, after: Fields) -> str:
    return f"{plural(after['recovery_codes'], 'recovery code')} left"


def _day(stamp: float | None) -> str:
    return f"{datetime.fromtimestamp(stamp, UTC):%Y-%m-%d %H:%M} UTC" if stamp else "no end"


def _new_end(before: Fields, after: Fields) -> str:
    return f"{after['name']}, until {_day(after['ends'])} (was: {_day(before['ends'])})"


CODES_SET_UP = Kind("codes-set-up", "set up one-time codes")
CODES_MOVED = Kind("codes-moved", "moved their one-time codes to another app")
CODES_TURNED_OFF = Kind("codes-turned-off", "turned off their one-time codes")
CODES_RESET = Kind("codes-reset", "reset the one-time codes of an account", _name)
RECOVERY_CODES_MADE = Kind("recovery-codes-made", "made new recovery codes")
RECOVERY_CODE_USED = Kind("recovery-code-used", "used a recovery code", _left)
CODES_REQUIRED = Kind("codes-required", "required one-time codes of everyone")
CODES_MADE_OPTIONAL = Kind("codes-made-optional", "stopped requiring one-time codes")

TOKEN_RENEWED = Kind("token-renewed", "gave a token a new end", _new_end)
TOKEN_REPLACED = Kind("token-replaced", "replaced a token", _new_end)
