"""Writing a moment as someone would type it, or would read it."""

from datetime import date, datetime, time, timedelta, tzinfo

from facevote_access.moments import parse_moment


def as_typed(moment: datetime, zone: tzinfo, is_end: bool = False) -> str:
    """Return the text that `parse_moment` reads as this moment."""
    local = moment.astimezone(zone)
    if local.time() == time():
        return str(local.date() - timedelta(days=1) if is_end else local.date())
    if local.fold or local.second or local.microsecond:
        return local.isoformat()
    return f"{local:%Y-%m-%d %H:%M}"


def day_in_words(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b %Y}"


def moment_in_words(moment: datetime, zone: tzinfo, is_end: bool = False) -> str:
    """Say a start or an end in this zone. One that ends at a midnight ends with the day before."""
    local = moment.astimezone(zone)
    if local.time() != time():
        return f"{day_in_words(local)} {local:%H:%M}"
    return _whole_day(local.date() - timedelta(days=1) if is_end else local.date(), is_end)


def typed_in_words(typed: str, zone: tzinfo, is_end: bool = False) -> str:
    """Say a stored start or end, however it was typed."""
    if len(typed) == len("2027-03-01"):
        return _whole_day(date.fromisoformat(typed), is_end)
    return moment_in_words(parse_moment(typed, zone), zone, is_end)


def _whole_day(day: date, is_end: bool) -> str:
    return f"the end of {day_in_words(day)}" if is_end else day_in_words(day)
