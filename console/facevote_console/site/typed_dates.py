"""Writing a moment as someone would type it."""

from datetime import datetime, time, timedelta, tzinfo


def as_typed(moment: datetime, zone: tzinfo, is_end: bool = False) -> str:
    """Return the text that `parse_moment` reads as this moment."""
    local = moment.astimezone(zone)
    if local.time() == time():
        return str(local.date() - timedelta(days=1) if is_end else local.date())
    if local.fold or local.second or local.microsecond:
        return local.isoformat()
    return f"{local:%Y-%m-%d %H:%M}"
