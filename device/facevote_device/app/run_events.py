"""What a door says of its own start, reloads and end."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime

from facevote_access.compare import compare
from facevote_access.decide import REASONS
from facevote_access.events import Event, Record
from facevote_access.rules import Rules
from facevote_access.view import FEWEST_FPS, TURN_FPS
from facevote_device.app.wiring import log_writer
from facevote_device.rules.reloading import describe
from facevote_device.rules.rulebook import Setup
from facevote_device.settings.schema import Settings
from facevote_device.system.clock import Clock
from facevote_models.errors import FacevoteError

MAX_LISTED = 200  # names in one event


def standing_faults(setup: Setup) -> Iterator[Event]:
    if setup.rules.doubt is not None:
        reason = f"not reloaded: {setup.rules.doubt}; no face opens the door until this is mended"
        yield Event("fault", "rules-in-doubt", reason)
    elif setup.lacks_spoof_check:
        yield Event("fault", "no-spoof-check", f"faces unlock nothing: {REASONS['no-spoof-check']}")
    if lacking := setup.lacks_reader:
        yield Event("fault", "reader", f"a mode needs a {lacking}, and [readers] has none")


def reloaded(setup: Setup, before: Rules | None, now: datetime) -> Event:
    """`before` are the last rules that were not in doubt."""
    what = f"model {setup.recognizer.id}"
    if setup.rules.doubt is not None:
        return Event("reloaded", "reload", f"{what}, but not the settings")
    if setup.rules.site:  # the console's history says what changed
        return Event("reloaded", "reload", f"{what}, settings and the console's rules")
    if before and before.site:  # its people went by ids, so they cannot be compared
        before = None
    gained, lost = compare((before or setup.rules).own, setup.rules.own, now)
    reason = discreet = f"{what} and settings"
    for verb, names in (("gained", gained.people), ("lost", lost.people)):
        if names:
            more = f" and {len(names) - MAX_LISTED:,} more" if len(names) > MAX_LISTED else ""
            listed = ", ".join(f'"{name}"' for name in names[:MAX_LISTED])
            reason += f"; {verb} access: {listed}{more}"
            discreet += f"; {len(names):,} {verb} access"
    return Event("reloaded", "reload", reason, discreet_reason=discreet)


def slow_replay(settings: Settings, fps: float | None) -> str | None:
    """Return a warning if a clip was too slow for a turn. Most end before `camera-slow` begins."""
    if fps is None or fps >= FEWEST_FPS or not settings.recognition.needs_turn:
        return None
    return (
        f"Warning: this clip has {fps:.1f} frames a second, and a turn of the head needs "
        f"{TURN_FPS}, so a member who turns may be refused as no-turn. Record at a higher rate, "
        "or replay it with require_turn = false under [recognition]."
    )


def unclean_end(settings: Settings, clock: Clock) -> list[Event]:
    """A watchdog's kill or a power cut leaves no word of its own."""
    news: list[Event] = []
    with suppress(FacevoteError), closing(log_writer(settings, clock, news.append)) as log:
        kind, _ = log.last_live_event() or ("stopped", "")
        if kind != "stopped":
            news.append(Event("fault", "crash", "the last run was killed, or lost its power"))
    return news


def log_failed_start(settings: Settings, error: Exception) -> None:
    """The system's journal may not outlive a reboot. A service retries, so it is logged once."""
    event, clock = Event("stopped", "crash", f"did not start: {describe(error)}"), Clock()
    news: list[Event] = []
    with suppress(FacevoteError), closing(log_writer(settings, clock, news.append)) as log:
        if log.last_live_event() != (event.kind, event.reason):
            now = clock.calendar().astimezone(settings.access.zone)
            for each in (*news, replace(event, kind="fault"), event):
                log.put(Record(each, now, ""))
