"""What a door says of its own start, reloads and end."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime

from facevote_access.compare import compare
from facevote_access.decide import REASONS
from facevote_access.events import Event, Record, Report
from facevote_access.rules import Rules
from facevote_device.audit.writer import LogWriter
from facevote_device.rules.reloading import describe
from facevote_device.rules.rulebook import Setup
from facevote_device.settings.reading import log_path
from facevote_device.settings.schema import Settings
from facevote_device.system.clock import Clock
from facevote_models.errors import FacevoteError

MAX_LISTED = 200  # names in one event


def started(camera: str, settings: Settings, is_replay: bool) -> Event:
    if settings.lock is None:
        camera += ", no lock set up"
    if is_replay:
        return Event("started", "replay", f"replay of {camera}")
    return Event("started", "live", f"watching {camera}")


def standing_faults(setup: Setup) -> Iterator[Event]:
    if setup.rules.doubt is not None:
        reason = f"not reloaded: {setup.rules.doubt}; no face opens the door until this is mended"
        yield Event("fault", "rules-in-doubt", reason)
    elif setup.lacks_spoof_check:
        yield Event("fault", "no-spoof-check", f"faces unlock nothing: {REASONS['no-spoof-check']}")
    if lacking := setup.lacks_reader:
        yield Event("fault", "reader", f"a mode needs a {lacking}, and [readers] has none")


def reloaded(setup: Setup, before: Rules | None, now: datetime) -> Event:
    """Return the event of a reload. `before` are the last rules that were not in doubt."""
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
            reason += f"; {verb} access: {_listed(names)}"
            discreet += f"; {len(names):,} {verb} access"
    return Event("reloaded", "reload", reason, discreet_reason=discreet)


def _listed(names: Sequence[str]) -> str:
    listed = ", ".join(f'"{name}"' for name in names[:MAX_LISTED])
    if len(names) > MAX_LISTED:
        listed += f" and {len(names) - MAX_LISTED:,} more"
    return listed


def unclean_end(settings: Settings) -> list[Event]:
    """Return the faults that the log shows of the last run. A kill or a power cut logs nothing."""
    faults: list[Event] = []
    with suppress(FacevoteError), closing(_log_writer(settings, faults.append)) as log:
        kind, _ = log.last_live_event() or ("stopped", "")
        if kind != "stopped":
            faults.append(Event("fault", "crash", "the last run was killed, or lost its power"))
    return faults


def log_failed_start(settings: Settings, clock: Clock, error: Exception) -> None:
    """Log why the door did not start, since the system's journal may not outlive a reboot.

    A service tries again and again, so the same failure is logged only once.
    """
    stopped = Event("stopped", "crash", f"did not start: {describe(error)}")
    faults: list[Event] = []
    with suppress(FacevoteError), closing(_log_writer(settings, faults.append)) as log:
        if log.last_live_event() != (stopped.kind, stopped.reason):
            now = clock.calendar().astimezone(settings.access.zone)
            for event in (*faults, replace(stopped, kind="fault"), stopped):
                log.put(Record(event, now, ""))


def _log_writer(settings: Settings, report: Report) -> LogWriter:
    """Return a writer that is never asked to prune, and so needs no time."""
    return LogWriter(log_path(settings), settings.log, lambda: None, report)
