"""Who may come in, and when."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from facevote_device.access.hours import parse_span
from facevote_device.config.settings import Group, Rule, Settings
from facevote_models.names import name_key


def clock_is_set(now: datetime, trained: datetime) -> bool:
    """A Pi has no clock battery. A time before the model was trained is plainly wrong."""
    return trained - now < timedelta(days=1)


def local_time(settings: Settings, now: datetime) -> datetime:
    zone = settings.access.timezone
    return now.astimezone(ZoneInfo(zone) if zone else None)


def refusal(settings: Settings, person: str, now: datetime | None) -> str | None:
    """Why this person may not come in, or None. `now` is None if the clock is not set."""
    key, access = name_key(person), settings.access
    if key in map(name_key, [*access.revoked, *access.absent]):
        return "revoked"
    own = next((rule for name, rule in settings.people.items() if name_key(name) == key), Rule())
    groups = [group for group in settings.groups.values() if key in map(name_key, group.members)]
    reasons = []
    for group in groups or [Group()]:
        hours = next(each for each in (own.hours, group.hours, access.hours) if each is not None)
        spans = [parse_span(text) for text in hours]
        last_days = [day for day in (own.expires, group.expires) if day]
        if not last_days and any(span.is_always for span in spans):
            return None
        if now is None:
            reasons.append("clock not set")
        elif last_days and local_time(settings, now).date() > min(last_days):
            reasons.append("expired")
        elif any(span.covers(local_time(settings, now)) for span in spans):
            return None
        else:
            reasons.append("outside hours")
    return max(reasons)
