"""A door's settings in plain words."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from facevote.recognizer import Recognizer
from facevote_access.advice import MISSES_TURNS, QUICKEN, missing_proofs
from facevote_access.decide import REASONS
from facevote_access.rules import Rules
from facevote_access.signs import TURN_INSTRUCTION
from facevote_access.standing_open import opening_of
from facevote_access.view import FEWEST_FPS, TURN_FPS
from facevote_device.diagnostics.camera_rate import camera_rate
from facevote_device.diagnostics.clock_worth import power_cut_warnings
from facevote_device.diagnostics.who_gets_in import describe_keys, describe_members, describe_named
from facevote_device.hardware.cameras import tls
from facevote_device.hardware.cameras.sources import open_source
from facevote_device.integrations.speaker import speaker_problems
from facevote_device.rules.rulebook import Rulebook
from facevote_device.settings.address import clean_url, is_live, is_stream
from facevote_device.settings.reading import load_settings
from facevote_device.settings.schema import Settings, SettingsError
from facevote_device.state.clock import DoorClock
from facevote_device.state.folder import DoorState
from facevote_models.errors import FacevoteError

CAMERA_TIMEOUT = 3.0  # seconds


def check(config: Path | None, model: Path | None) -> list[str]:
    """Describe a door, or raise the fault for which it would let nobody in. It changes no file."""
    rulebook = Rulebook(config)
    state, clock = rulebook.state, DoorClock(rulebook.state)
    model, rules = model or state.model(), None
    if model:
        setup = rulebook.read(Recognizer.load(model))
        if setup.lacks_spoof_check:
            raise SettingsError(f"nobody could get in: {REASONS['no-spoof-check']}")
        if lacking := setup.lacks_reader:
            raise SettingsError(f"a mode needs a {lacking}, and [readers] has none")
        settings, rules = setup.settings, setup.rules
        people = [*describe_members(setup, rulebook.own, clock.known_time())]
        people += describe_keys(setup, state)
    else:
        settings = load_settings(config)
        people = [*describe_named(settings, state)]
    _check_connections(settings)
    return [
        f"{config or 'With no settings file, the defaults'}: no fault found.",
        *_door(settings, clock.calendar()),
        *_standing_open(rules),
        *_speaker(settings),
        *_proofs(settings, state),
        *people,
        *power_cut_warnings(clock, rules),
    ]


def _check_connections(settings: Settings) -> None:
    source = str(settings.camera.source)
    if is_stream(source):
        tls.check_authorities(settings.camera.ca_file)
        tls.check_certificate(clean_url(source), settings.camera.ca_file, CAMERA_TIMEOUT)
    elif not is_live(source):
        open_source(settings.camera).close()
    if settings.mqtt:
        from facevote_device.integrations.mqtt import make_client  # paho is slow to import

        make_client(settings.mqtt)


def _door(settings: Settings, now: datetime) -> Iterator[str]:
    now = now.astimezone(settings.access.zone)
    zone = settings.access.timezone or f"this system's time zone, {now:%Z}"
    yield f"It is {now:%a %Y-%m-%d %H:%M} in {zone}."
    if not settings.lock:
        yield "There is no [lock], so the door only watches."
        return
    yield f"The lock opens for {settings.lock.seconds:g} s."
    if settings.exit_button and settings.exit_button.unlocks:
        yield "The exit button always opens it."
    if settings.console.remote_unlock:
        yield "The console's owners and managers can open it, at any time."
    if settings.mqtt and settings.mqtt.remote_unlock:
        yield "Whoever can publish to its MQTT command topic opens it, at any time."


def _standing_open(rules: Rules | None) -> Iterator[str]:
    if not (rules and rules.console_unlock and (opening := opening_of(rules)).may_stand_open):
        return
    yield "It can be held open for anyone."
    if opening.hours:
        wait = ", once a member has come in" if opening.first_person_in else ""
        yield f"It stands open for anyone {', and '.join(opening.hours)}{wait}."
    if opening.on_fire == "release":
        yield "It stands open for anyone in a fire or an evacuation."


def _speaker(settings: Settings) -> Iterator[str]:
    for problem in speaker_problems(settings.speaker) if settings.speaker else ():
        yield f"Warning: the speaker: {problem}. This keeps nobody out."


def _proofs(settings: Settings, state: DoorState) -> Iterator[str]:
    yield from (f"Warning: {each.detail}." for each in missing_proofs(settings.checks))
    if not settings.recognition.needs_turn:
        return
    yield f'A face counts only once the head has turned. Tell your people: "{TURN_INSTRUCTION}"'
    yield "`facevote sign` makes a sign that says so. Anyone who cannot turn needs a PIN or a card."
    if settings.modes.infrared_face:
        yield "A face alone counts under infrared. No real attack under infrared has been tested."
    yield _rate_in_words(settings, state)


def _rate_in_words(settings: Settings, state: DoorState) -> str:
    measure = f"A turn needs {TURN_FPS}; `facevote doctor` measures what the door gets."
    try:
        rate = camera_rate(state, settings.camera)
    except FacevoteError as error:
        return f"Warning: the camera's frames a second could not be counted: {error}. {measure}"
    if rate.fps < FEWEST_FPS:
        found = "the camera gives" if rate.is_measured else "camera.fps asks for"
        return f"Warning: {found} {round(rate.fps, 1):g} fps; {MISSES_TURNS}. {QUICKEN}"
    if rate.is_measured:
        return f"The camera gives {rate.fps:.1f} frames a second, which is enough for that."
    return f"The settings ask the camera for {rate.fps} frames a second. {measure}"
