"""From a door's settings, model and own state to its rules."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC
from pathlib import Path
from typing import NamedTuple

from facevote.recognizer import Recognizer
from facevote_access.policy import Policy, factors_of
from facevote_access.revisions import own_policy
from facevote_access.rules import Rules
from facevote_device.rules.own_policy import OwnPolicyReader, own_keys
from facevote_device.settings.schema import Settings, SettingsError
from facevote_device.state.folder import DoorState
from facevote_device.state.revision import ConsoleRules, ReceivedRevision


@dataclass(frozen=True)
class Setup:
    """A model, with settings that were checked against it."""

    recognizer: Recognizer
    settings: Settings
    rules: Rules

    @property
    def lacks_reader(self) -> str | None:
        """Name the reader that a mode needs and the door lacks, if there is one."""
        asked = factors_of(mode for policy in self.rules.policies for mode in policy.modes)
        missing = asked - {"face", *self.settings.reads}
        if "pin" in missing:
            return "keypad"
        return "card reader" if missing else None

    @property
    def lacks_spoof_check(self) -> bool:
        return self.rules.needs_live_face and self.recognizer.metadata.spoof_check is None


class Doubt(NamedTuple):
    """Rules that cannot be known, and so admit nobody.

    A model still takes effect, and so does a lock-down. Names and keys are kept, so that a duress
    PIN still raises its alarm.
    """

    recognizer: Recognizer
    why: str
    rules: Rules

    def on(self, wiring: Settings) -> Setup:
        """Return the setup of a door that carries on with this wiring."""
        own = replace(self.rules.own, zone=wiring.access.zone, modes={})
        rules = replace(self.rules, own=own, doubt=self.why)
        return Setup(self.recognizer, wiring, _with_wiring(rules, wiring))


class Rulebook:
    """Reading changes nothing on disk. `keep` stores what was learnt of the names."""

    def __init__(self, config: Path | None) -> None:
        self.state = DoorState(config)
        self.site, self.own = ConsoleRules(self.state), OwnPolicyReader(self.state)

    def read(self, recognizer: Recognizer) -> Setup:
        """Return the door's setup, or raise SettingsError while its rules are in doubt."""
        self.site.recall()
        named = self.site.names(recognizer)
        if received := self.site.received:
            # Names are learnt even before the model comes, so that no rename is missed.
            settings, own = self._read_paired(received, named)
            self.site.check(recognizer)
        else:
            self.site.check(recognizer)
            settings, own = self.own.read_alone(recognizer)
        rules = self._rules(named, own, list(own.people))
        return Setup(named, self.site.amend(settings), _with_wiring(rules, settings))

    def doubt(self, recognizer: Recognizer, why: str) -> Doubt:
        """Return all that is still known after `read` has failed."""
        own, members = Policy(), list(recognizer.people)
        if not self.site.received:
            with suppress(SettingsError):
                keys, members = own_keys(self.state, recognizer)
                own = Policy(keys=keys)
        elif last_known := self.own.last_known(self.site.received):
            own = own_policy(last_known, UTC)
        return Doubt(self.site.names(recognizer), why, self._rules(recognizer, own, members))

    def learn(self, recognizer: Recognizer | None = None) -> None:
        """Take in the names of the console and of a model, whatever the settings are like."""
        with suppress(SettingsError):
            if recognizer:
                self.read(recognizer)
                return
            self.site.recall()
            if self.site.received:
                self._read_paired(self.site.received, None)

    def keep(self, model: Path | None = None) -> None:
        """Store what was learnt. `model` is the one that the door runs."""
        self.own.keep(model)

    def _read_paired(
        self, received: ReceivedRevision, recognizer: Recognizer | None
    ) -> tuple[Settings, Policy]:
        try:
            return self.own.read_paired(received, recognizer)
        finally:
            self.site.report(self.own.last_known(received))

    def _rules(self, recognizer: Recognizer, own: Policy, members: list[str]) -> Rules:
        """`members` count only at a door with no console."""
        if received := self.site.received:
            rules = Rules(own, received.policy, received.names, received.digest)
        else:
            rules = Rules(own, names={name: name for name in members})
        return replace(rules, is_unpaired=self.site.is_unpaired(recognizer))


def _with_wiring(rules: Rules, settings: Settings) -> Rules:
    return replace(
        rules,
        reads=settings.reads,
        needs_live_face=settings.needs_live_face,
        needs_turn=settings.recognition.needs_turn,
        remote_unlock=bool(settings.mqtt and settings.mqtt.remote_unlock),
        console_unlock=settings.console.remote_unlock,
    )
