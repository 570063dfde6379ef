"""A door's settings in plain words."""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta, tzinfo
from itertools import chain
from pathlib import Path

from facevote.recognizer import Recognizer
from facevote.summary import plural
from facevote_access.advice import MISSES_TURNS, QUICKEN, missing_proofs
from facevote_access.decide import REASONS
from facevote_access.keys import chance_in_a_day
from facevote_access.redaction import name_hash
from facevote_access.signs import TURN_INSTRUCTION
from facevote_access.terms import EARLIEST, LATEST, Terms
from facevote_access.view import FEWEST_FPS, TURN_FPS
from facevote_device.diagnostics.camera_rate import camera_rate
from facevote_device.hardware.cameras import tls
from facevote_device.hardware.cameras.sources import open_source
from facevote_device.integrations.speaker import speaker_problems
from facevote_device.rules.rulebook import Rulebook, Setup
from facevote_device.settings.address import clean_url, is_live, is_stream
from facevote_device.settings.mistakes import mentions
from facevote_device.settings.policy import named_terms, usual_terms
from facevote_device.settings.reading import load_settings
from facevote_device.settings.schema import Settings, SettingsError
from facevote_device.state.folder import DoorState
from facevote_device.state.roster import Known
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key, suggestion

CAMERA_TIMEOUT = 3.0  # seconds
NOBODY_YET = "In the console, give this door to a group, or pair it again if it was unpaired."
BY_COMMAND = "never: revoked by facevote revoke"


def check(config: Path | None, model: Path | None) -> list[str]:
    """Raises the fault for which a door would let nobody in. It changes nothing on disk."""
    rulebook = Rulebook(config)
    if model := model or rulebook.state.model():
        setup = rulebook.read(Recognizer.load(model))
        if setup.lacks_spoof_check:
            raise SettingsError(f"nobody could get in: {REASONS['no-spoof-check']}")
        if lacking := setup.lacks_reader:
            raise SettingsError(f"a mode needs a {lacking}, and [readers] has none")
        settings = setup.settings
        people = chain(_members(setup, rulebook.state), _keys(setup, rulebook.state))
    else:
        people = chain(_named(settings := load_settings(config), rulebook.state))
    _check_connections(settings)
    heading = f"{config or 'With no settings file, the defaults'}: no fault found."
    proofs = _proofs(settings, rulebook.state)
    return [heading, *_door(settings), *_speaker(settings), *proofs, *people]


def _check_connections(settings: Settings) -> None:
    if is_stream(source := str(settings.camera.source)):
        tls.check_authorities(settings.camera.ca_file)
        tls.check_certificate(clean_url(source), settings.camera.ca_file, CAMERA_TIMEOUT)
    elif not is_live(source):
        open_source(settings.camera).close()
    if settings.mqtt:
        from facevote_device.integrations.mqtt import make_client  # paho is slow to import

        make_client(settings.mqtt)


def _door(settings: Settings) -> Iterator[str]:
    now = datetime.now(UTC).astimezone(settings.access.zone)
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


def _members(setup: Setup, state: DoorState) -> Iterator[str]:
    recognizer, rules, now = setup.recognizer, setup.rules, datetime.now(UTC)
    count = plural(len(recognizer.people), "person", "people")
    faceless = len(rules.names) - len(recognizer.people)
    more = f", and the door {faceless:,} more with no face" * bool(faceless)
    yield f"Model {recognizer.path} has {count}{more}:"
    if rules.site:
        yield "  (By the last rules that reached this door. `facevote doctor` checks the link.)"
    if rules.site and not rules.names:
        yield f"  Nobody. {NOBODY_YET}"
    revoked = state.revoked()
    people = {rules.names[id]: terms for id, (terms,) in rules.own.people.items()}
    for name, terms in people.items():
        code = rules.objection(name, now)
        verdict = f"not now: {REASONS[code]}" if code else "gets in now"
        if name_hash(name) in revoked:
            yield f"  {name}: {BY_COMMAND}"
        elif name_key(name) in map(name_key, setup.settings.access.absent):
            yield f"  {name}: never: listed as absent"
        elif rules.site and not terms.refusal:
            options = (
                in_words(each, rules.site.zone) for each in rules.site.terms_of(rules.ids[name])
            )
            own = f"; and by the settings, {in_words(terms, rules.own.zone)}" * (
                not terms.is_unlimited
            )
            yield f"  {name}: by the console, {'; or '.join(options)}{own} ({verdict})"
        elif terms.refusal or terms.is_unlimited:
            yield f"  {name}: {in_words(terms, rules.own.zone)}"
        else:
            yield f"  {name}: {in_words(terms, rules.own.zone)} ({verdict})"
    admitted = [name for name, terms in people.items() if not terms.refusal]
    roster, members = state.memory().roster, set(map(name_key, people))

    def aliases(name: str) -> set[str]:
        return roster.get(name_hash(name), Known()).aliases

    for name in dict.fromkeys(name for _, name in mentions(setup.settings)):
        if name_key(name) not in members:
            hint = suggestion(name, admitted)
            if heirs := [each for each in admitted if name_hash(each) in aliases(name)]:
                hint = f': "{heirs[0]}" has their photos now, and none of their rules'
            yield f'The settings also name "{name}", who is not in the model{hint}.'


def _keys(setup: Setup, state: DoorState) -> Iterator[str]:
    modes = (each for policy in setup.rules.policies for each in policy.modes.items())
    for mode, hours in dict.fromkeys((mode, str(hours)) for mode, hours in modes):
        factors = mode.replace("_", " ").replace("pin", "PIN")
        yield f"It needs {factors}, and takes no pass: {hours}."
    holders = own.holders if not setup.rules.site and (own := state.keys()) else []
    for each in holders:
        held = [*["a PIN"] * bool(each.pin), *["a duress PIN"] * bool(each.duress)]
        held += [f"a card that ends in {ending}" for ending in each.cards.values()]
        has_left = each.has_face and not setup.recognizer.enrolled(each.name)
        yield f"{each.name} has {', '.join(held)}{', void since they left the model' * has_left}."
    if chance := chance_in_a_day(x for each in holders for x in each.lengths.values()):
        yield f"A day of guessing finds a PIN once in {round(1 / chance):,}."


def _named(settings: Settings, state: DoorState) -> Iterator[str]:
    yield "No name was checked, since this door has not run yet: name its --model."
    named, revoked, zone = named_terms(settings), state.revoked(), settings.access.zone
    for name in {name_key(name): name for _, name in mentions(settings)}.values():
        if name_hash(name) not in revoked:
            yield f"  {name}: {in_words(named[name_hash(name)], zone)}"
    yield from (f"  {name}: {BY_COMMAND}" for name in revoked.values() if name)
    yield f"  Anyone else in the model: {in_words(usual_terms(settings), zone)}"


def in_words(terms: Terms, zone: tzinfo | None) -> str:
    if terms.refusal:
        return f"never: {REASONS[terms.refusal]}"
    words = str(terms.hours) + ", except on holidays" * bool(terms.holidays)
    if terms.starts != EARLIEST:
        words += f", from {terms.starts.astimezone(zone):%Y-%m-%d %H:%M}"
    if terms.expires == LATEST:
        return words
    if (end := terms.expires.astimezone(zone)).time() == time():
        return f"{words}, until the end of {end - timedelta(days=1):%Y-%m-%d}"
    return f"{words}, until {end:%Y-%m-%d %H:%M}"
