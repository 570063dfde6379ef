"""From a door's settings, model and own state to its rules."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from facevote.recognizer import Recognizer
from facevote_access.hours import parse_hours
from facevote_access.moments import parse_moment
from facevote_access.redaction import name_hash
from facevote_access.rules import (
    EARLIEST,
    LATEST,
    Keyring,
    Rules,
    SiteRules,
    Terms,
    demands,
    keyring,
)
from facevote_device.settings.mistakes import Names, mentions
from facevote_device.settings.reading import load_settings
from facevote_device.settings.schema import Rule, Settings, SettingsError
from facevote_device.state.folder import DoorState, Memory
from facevote_device.state.revision import ConsoleRules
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
        asked = {factor for each in self.rules.demands for factor in each.factors}
        missing = asked - {"face", *self.settings.reads}
        return "keypad" if "pin" in missing else "card reader" if missing else None

    @property
    def lacks_spoof_check(self) -> bool:
        return self.rules.needs_live_face and self.recognizer.metadata.spoof_check is None


class Doubt(NamedTuple):
    """A model always takes effect, even while the rules cannot be known. So does a lock-down."""

    recognizer: Recognizer
    why: str
    site: SiteRules | None

    def on(self, wiring: Settings) -> Setup:
        rules = replace(_door_rules(self.recognizer, wiring, self.site), doubt=self.why)
        return Setup(self.recognizer, wiring, rules)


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
        settings = self.site.amend(settings)
        revoked = self._revoked = self.state.revoked()
        _check_revoked(revoked, memory.roster, settings, members)
        site = self._site_rules
        rules = replace(
            _door_rules(recognizer, settings, site),
            people=_people(members, settings, memory.roster, set(revoked)),
            keys=keys,
            demands=demands(settings.modes.hours, settings.access.zone)
            + (site.demands if site else ()),
            infrared_with_pin=settings.modes.infrared_with_pin and "pin" in settings.reads,
            infrared_face=bool(settings.modes.infrared_face) and settings.recognition.needs_turn,
            usual=usual_terms(settings),
        )
        return Setup(recognizer, settings, rules)

    def _keys(self, recognizer: Recognizer) -> tuple[Keyring, list[str]]:
        """And the members who are not in the model."""
        if site := self._site_rules:
            return site.keys, [name for name in site.people if not recognizer.enrolled(name)]
        if not (own := self.state.keys()):
            return Keyring(), []
        holders = [
            msgspec.structs.replace(each, name=spelling or each.name)
            for each in own.holders
            if (spelling := recognizer.enrolled(each.name)) or not each.has_face
        ]
        return keyring(own.salt, holders, {}), [
            x.name for x in holders if not recognizer.enrolled(x.name)
        ]

    def doubt(self, recognizer: Recognizer, why: str) -> Doubt:
        return Doubt(self.site.names(recognizer), why, self._site_rules)

    @property
    def _site_rules(self) -> SiteRules | None:
        return self.site.received.rules if self.site.received else None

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


def _door_rules(recognizer: Recognizer, settings: Settings, site: SiteRules | None) -> Rules:
    return Rules(
        recognizer.metadata.created,
        settings.access.zone,
        needs_live_face=settings.needs_live_face,
        needs_turn=settings.recognition.needs_turn,
        remote_unlock=bool(settings.mqtt and settings.mqtt.remote_unlock),
        site=site,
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
        is_restricted = usual.exceeds(named.get(hashed, usual))
        known.is_restricted = is_restricted or (known.is_restricted and hashed not in current)
    restricted = {hashed for hashed, known in roster.items() if known.is_restricted}

    def terms(hashed: str) -> Terms:
        aliases = roster[hashed].aliases
        if hashed in revoked or aliases & revoked:
            return replace(usual, refusal="revoked")
        is_renamed = hashed not in named and aliases & restricted
        return replace(usual, refusal="renamed") if is_renamed else named.get(hashed, usual)

    return {name: terms(hashed) for name, hashed in hashes.items()}


def usual_terms(settings: Settings) -> Terms:
    """For anyone whom the settings do not name."""
    return terms_of(settings, Rule(), [])


def named_terms(settings: Settings) -> dict[str, Terms]:
    """By the hash of each name in the settings."""
    own = {name_hash(name): rule for name, rule in settings.people.items()}
    groups: dict[str, list[Rule]] = defaultdict(list)
    for group in settings.groups.values():
        for name in group.members:
            groups[name_hash(name)].append(group)
    named = {
        hashed: terms_of(settings, own.get(hashed, Rule()), groups[hashed])
        for hashed in {name_hash(name) for _, name in mentions(settings)}
    }
    for hashed in map(name_hash, [*settings.access.revoked, *settings.access.absent]):
        named[hashed] = replace(named[hashed], refusal="revoked")
    return named


def terms_of(settings: Settings, own: Rule, groups: list[Rule]) -> Terms:
    """Own hours replace the groups', and theirs the door's. Every start and expiry applies."""
    of_groups = [group.hours for group in groups if group.hours is not None]
    lists = [own.hours] if own.hours is not None else of_groups or [settings.access.hours]
    zone, rules = settings.access.zone, [own, *groups]
    starts = [parse_moment(each.starts, zone) for each in rules if each.starts]
    ends = [parse_moment(each.expires, zone, is_end=True) for each in rules if each.expires]
    return Terms(parse_hours(*map(tuple, lists)), max([EARLIEST, *starts]), min([LATEST, *ends]))
