"""What a door's clock is worth, and whom a power cut would shut out, in plain words."""

from collections.abc import Iterator

from facevote.machine_clock import Basis
from facevote_access.advice import Check
from facevote_access.rules import Rules
from facevote_access.terms import objection_of_all
from facevote_device.settings.schema import Settings
from facevote_device.state.clock import DoorClock

BASES: dict[Basis, str] = {
    "synchronised": "it has been synchronised since the boot",
    "console": "it comes from the console",
    "agreed": "it agrees with the console, which is too old to say if its own time is known",
    "confirmed": "it was confirmed, which lasts until the next boot",
    "pc": "this is a PC, which keeps time through a power cut",
    "battery": "a battery has kept it since it was last known",
}
MEND = (
    "Connect a network and run `sudo timedatectl set-ntp true`, or fit a clock battery. "
    "If the time is right, `sudo facevote clock --confirm` says so until the next boot."
)
MAX_LISTED = 50  # names


def worth(clock: DoorClock, settings: Settings) -> str:
    """Return the door's time, with why it is known or that it is not."""
    now, basis = clock.calendar().astimezone(settings.access.zone), clock.basis()
    verdict = f"known: {BASES[basis]}" if basis else "unknown: nothing vouches for this clock"
    return f"{now:%Y-%m-%d %H:%M %Z}, and the time is {verdict}"


def clock_check(clock: DoorClock, settings: Settings, rules: Rules | None) -> Check:
    """Judge the clock. It fails while that shuts anyone out, or is plainly wrong."""
    detail, at_stake = worth(clock, settings), bool(rules and any(_effects(rules)))
    if not clock.basis():
        is_failure = at_stake or not clock.is_set()
        return Check("clock", "fail" if is_failure else "warn", detail, MEND)
    if at_stake and not clock.outlasts_a_power_cut():
        fix = "Fit a clock battery. `facevote check` says whom a power cut shuts out."
        return Check("clock", "warn", f"{detail}, but a power cut would lose it", fix)
    return Check("clock", "ok", detail)


def power_cut_warnings(clock: DoorClock, rules: Rules | None) -> Iterator[str]:
    """Yield what unknown time does at this door, if it is unknown or a power cut makes it so."""
    is_known = clock.basis() is not None
    if is_known and clock.outlasts_a_power_cut():
        return
    effects = list(_effects(rules)) if rules else ["anyone with hours or dates is shut out"]
    if not effects:
        return
    if is_known:
        yield "Warning: after a power cut, this door's time is unknown. Until it is known again:"
    else:
        yield "Warning: this door's time is unknown, now and after a power cut. Until it is known:"
    yield from (f"  {effect}" for effect in effects)
    yield "  It is known once a network sets it, or a console whose own time is known answers."
    yield f"  {MEND}"


def _effects(rules: Rules) -> Iterator[str]:
    shut_out = [name for name in rules.ids if _is_shut_out(rules, name)]
    if shut_out:
        listed = ", ".join(shut_out[:MAX_LISTED])
        if len(shut_out) > MAX_LISTED:
            listed += f" and {len(shut_out) - MAX_LISTED:,} more"
        yield f"these people have time limits, and are shut out: {listed}"
    modes = [hours for policy in rules.policies for hours in policy.modes.values()]
    if any(not hours.is_always for hours in modes):
        yield "every mode holds at all hours, so one factor is never enough"
    if rules.keys.guests:
        yield "no guest pass works"
    if rules.remote_unlock:
        yield "no unlock over MQTT is obeyed"


def _is_shut_out(rules: Rules, name: str) -> bool:
    """Say whether only the lack of a time refuses this member. A lock-down may be lifted."""
    codes = {
        objection_of_all(policy.terms_of(rules.ids[name]), None, policy.zone)
        for policy in rules.policies
    }
    return codes - {None} == {"clock-not-set"}
