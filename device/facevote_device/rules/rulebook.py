"""From a door's settings, model and own state to its rules."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from facevote.recognizer import Recognizer
from facevote_access.compare import admits_more
from facevote_access.policy import Keyring, Policy, factors_of, keyring
from facevote_access.redaction import name_hash
from facevote_access.rules import Rules
from facevote_access.terms import EARLIEST, Terms
from facevote_device.settings.mistakes import Names
from facevote_device.settings.policy import door_policy, named_terms, usual_terms
from facevote_device.settings.reading import load_settings
from facevote_device.settings.schema import Settings, SettingsError
from facevote_device.state.folder import DoorState, Memory
from facevote_device.state.revision import ConsoleRules, ReceivedRevision
from facevote_device.state.roster import Known, Roster, meet
from facevote_models.names import suggestion


@dataclass(frozen=True)
class Setup:
    """A model, with settings that were checked against it."""

    recognizer: Recognizer
    settings: Settings
    rules: Rules

    @property
    def lacks_reader(self) -> str | None:
        """What a mode asks for, and no reader can take."""
        asked = factors_of(mode for policy in self.rules.policies for mode in policy.modes)
        missing = asked - {"face", *self.settings.reads}
        return "keypad" if "pin" in missing else "card reader" if missing else None

    @property
    def lacks_spoof_check(self) -> bool:
        return self.rules.needs_live_face and self.recognizer.metadata.spoof_check is None


class Doubt(NamedTuple):
    """A model always takes effect, even while the rules cannot be known. So does a lock-down."""

    recognizer: Recognizer
    why: str
    rules: Rules  # only the console's part of them counts

    def on(self, wiring: Settings) -> Setup:
        rules = replace(self.rules, own=Policy(wiring.access.zone), doubt=self.why)
        return Setup(self.recognizer, wiring, _with_wiring(rules, wiring))


class Rulebook:
    """Reading changes nothing on disk. `keep` stores what was learnt of the names."""

    def __init__(self, config: Path | None) -> None:
        self.state = DoorState(config)
        self.site = ConsoleRules(self.state)
        self._unkept: Memory | None = None
        self._kept: bytes | None = None
        self._revoked: dict[str, str] = {}

    def read(self, recognizer: Recognizer) -> Setup:
        """Raises SettingsError while the rules are in doubt."""
        self.site.recall()
        self.site.check(recognizer)
        recognizer = self.site.names(recognizer)
        keys, faceless = self._keys(recognizer)
        members = [*recognizer.people, *faceless]
        memory = self._unkept = self._unkept or self.state.memory()
        meet(memory.roster, recognizer.metadata.identities)
        for name in faceless:
            memory.roster.setdefault(name_hash(name), Known())
        settings = load_settings(self.state.config, Names(members, memory.roster))
        revoked = self._revoked = self.state.revoked()
        _check_revoked(revoked, memory.roster, settings, members)
        received = self.site.received
        ids = (
            {name: id for id, name in received.names.items()}
            if received
            else {x: x for x in members}
        )
        terms = _people(members, settings, memory.roster, set(revoked))
        own = door_policy(settings, {ids[x]: terms[x] for x in members if x in ids}, keys)
        rules = _door_rules(settings, own, received)
        return Setup(recognizer, self.site.amend(settings), rules)

    def _keys(self, recognizer: Recognizer) -> tuple[Keyring, list[str]]:
        """Return the door's own keys, and the members who are not in the model."""
        if received := self.site.received:
            return Keyring(), [x for x in received.names.values() if not recognizer.enrolled(x)]
        own = self.state.keys()
        if not own:
            return Keyring(), []
        holders = {
            recognizer.enrolled(holder.name) or holder.name: holder
            for holder in own.holders
            if recognizer.enrolled(holder.name) or not holder.has_face
        }
        return keyring(own.salt, holders, {}), [x for x in holders if not recognizer.enrolled(x)]

    def doubt(self, recognizer: Recognizer, why: str) -> Doubt:
        received = self.site.received
        return Doubt(self.site.names(recognizer), why, _door_rules(Settings(), Policy(), received))

    def learn(self, recognizer: Recognizer) -> None:
        """Take in a model's names, whatever the settings are like."""
        with suppress(SettingsError):
            self.read(recognizer)

    def keep(self, model: Path | None = None) -> None:
        """`model` is the one that the door runs."""
        if memory := self._unkept:
            memory.model = os.fsencode(model.absolute()) if model else memory.model
            self._kept, self._unkept = self.state.keep_memory(memory), None

    def put_back(self) -> bool:
        """Whether the state had been deleted since it was kept. That must lift nothing."""
        is_gone = self._kept is not None and not self.state.folder.exists()
        if self._kept and is_gone:
            self.state.put_back(self._kept, self._revoked)
        return is_gone


def _door_rules(settings: Settings, own: Policy, received: ReceivedRevision | None) -> Rules:
    if received:
        rules = Rules(own, received.policy, received.names, received.digest)
    else:
        rules = Rules(own, names={name: name for name in own.people})
    return _with_wiring(rules, settings)


def _with_wiring(rules: Rules, settings: Settings) -> Rules:
    return replace(
        rules,
        reads=settings.reads,
        needs_live_face=settings.needs_live_face,
        needs_turn=settings.recognition.needs_turn,
        remote_unlock=bool(settings.mqtt and settings.mqtt.remote_unlock),
        console_unlock=settings.console.remote_unlock,
    )


def _check_revoked(
    revoked: dict[str, str], roster: Roster, settings: Settings, members: list[str]
) -> None:
    """A name that was revoked before the door first ran could not be checked then."""
    absent = {name_hash(name) for name in settings.access.absent}
    for hashed, name in revoked.items():
        if name and hashed not in roster and hashed not in absent:
            raise SettingsError(
                f'facevote revoke refused "{name}", whom this door has never had'
                f'{suggestion(name, members)}; run facevote revoke "{name}" --undo'
            )


def _people(
    members: list[str], settings: Settings, roster: Roster, revoked: set[str]
) -> dict[str, Terms]:
    usual, named = usual_terms(settings), named_terms(settings)
    hashes = {name: name_hash(name) for name in members}
    current = set(hashes.values())
    for hashed, known in roster.items():
        is_restricted = hashed in named and admits_more(
            (usual,), (named[hashed],), EARLIEST, settings.access.zone
        )
        known.is_restricted = is_restricted or (known.is_restricted and hashed not in current)
    restricted = {hashed for hashed, known in roster.items() if known.is_restricted}

    def terms(hashed: str) -> Terms:
        aliases = roster[hashed].aliases
        if hashed in revoked or aliases & revoked:
            return replace(usual, refusal="revoked")
        is_renamed = hashed not in named and aliases & restricted
        return replace(usual, refusal="renamed") if is_renamed else named.get(hashed, usual)

    return {name: terms(hashed) for name, hashed in hashes.items()}
