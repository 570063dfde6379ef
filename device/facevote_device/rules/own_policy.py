"""A door's own policy: its settings, its revocations and its keys, set against its people."""

import os
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec

from facevote.recognizer import Recognizer
from facevote_access.policy import Keyring, Policy, keyring
from facevote_access.protocol import OwnRules
from facevote_access.redaction import name_hash
from facevote_access.revisions import own_rules
from facevote_device.rules import by_id
from facevote_device.rules.by_name import terms_by_name
from facevote_device.settings.mistakes import Names
from facevote_device.settings.policy import door_policy, usual_terms
from facevote_device.settings.reading import load_settings
from facevote_device.settings.schema import Settings, SettingsError
from facevote_device.state import revocations
from facevote_device.state.folder import DoorState, Memory
from facevote_device.state.members import Members
from facevote_device.state.revision import ReceivedRevision
from facevote_device.state.revocations import Revocations
from facevote_device.state.roster import Known, meet
from facevote_models.names import suggestion


class OwnPolicyReader:
    """Reading changes nothing on disk. `keep` stores what was learnt of the names."""

    def __init__(self, state: DoorState) -> None:
        self._state = state
        self.memory = Memory()  # as it was last read, like the next
        self.revocations = Revocations({}, frozenset())
        self._is_unkept = False
        self._kept: bytes | None = None

    def read_alone(self, recognizer: Recognizer) -> tuple[Settings, Policy]:
        """Return the settings and the policy of a door with no console."""
        keys, members = own_keys(self._state, recognizer)
        self._recall()
        roster = self.memory.roster
        meet(roster, recognizer.metadata.identities)
        for name in members:
            roster.setdefault(name_hash(name), Known())
        settings = self._settings(members)
        terms = terms_by_name(members, settings, roster, set(self.revocations.names))
        return settings, door_policy(settings, terms, keys)

    def read_paired(
        self, received: ReceivedRevision, recognizer: Recognizer | None
    ) -> tuple[Settings, Policy]:
        """Return the same of a door with a console. A model must have the revision's names."""
        self._recall()
        members = self._meet(received, recognizer)
        settings = self._settings(list(received.names.values()))
        by_id.bind_names(members, settings, received.names)
        terms = by_id.terms_by_id(members, received.names, settings, self.memory.roster)
        refused = replace(usual_terms(settings), refusal="revoked")
        terms |= dict.fromkeys(by_id.revoked_ids(members, self.revocations), refused)
        for id in set(received.revision.erased) - received.names.keys():
            terms.pop(id, None)
        policy = door_policy(settings, terms, Keyring())
        members.own = own_rules(policy, settings.access.timezone or _system_zone())
        return settings, policy

    def last_known(self, received: ReceivedRevision) -> OwnRules | None:
        """Return a paired door's last own rules that were not in doubt, and revocations since."""
        members = self.memory.members
        if not (members and members.own and members.site == received.revision.site):
            return None
        own, revoked = members.own, by_id.revoked_ids(members, self.revocations)
        refused = msgspec.structs.replace(own.usual, refusal="revoked")
        more = dict.fromkeys(revoked.difference(received.revision.erased), refused)
        return msgspec.structs.replace(own, people=own.people | more)

    def keep(self, model: Path | None) -> None:
        if not self._is_unkept:
            return
        if model:
            self.memory.model = os.fsencode(model.absolute())
        self._kept, self._is_unkept = self._state.keep_memory(self.memory), False
        if members := self.memory.members:
            # They are read again, so that one that has just been undone does not come back.
            unbound = by_id.unbound_revocations(members, revocations.read_revocations(self._state))
            revocations.add(self._state, Revocations({}, unbound))

    def put_back(self) -> bool:
        """Write the state again if it has been deleted, which must lift nothing. Say if it had."""
        if self._kept is None or self._state.folder.exists():
            return False
        revocations.add(self._state, self.revocations)
        self._state.put_back(self._kept)
        return True

    def _recall(self) -> None:
        """Read the state. A memory that could not be stored is newer than the one on disk."""
        if not self._is_unkept and not self._state.has_memory(self._kept):
            self.memory = self._state.memory()
        self._is_unkept = True
        self.revocations = revocations.read_revocations(self._state)

    def _meet(self, received: ReceivedRevision, recognizer: Recognizer | None) -> Members:
        memory, site = self.memory, received.revision.site
        if not memory.members or memory.members.site != site:
            memory.members = Members(site)
        faces: Container[str] = ()
        if recognizer and recognizer.metadata.site == site:
            meet(memory.roster, recognizer.metadata.identities)
            faces = {each.id for each in recognizer.metadata.identities if each.id}
        memory.members.meet(received.names, faces, memory.roster)
        return memory.members

    def _settings(self, members: list[str]) -> Settings:
        roster = self.memory.roster
        settings = load_settings(self._state.config, Names(members, roster))
        # A name that was revoked before the door first ran could not be checked then.
        absent = {name_hash(name) for name in settings.access.absent}
        for hashed, name in self.revocations.names.items():
            if name and hashed not in roster and hashed not in absent:
                raise SettingsError(
                    f'facevote revoke refused "{name}", whom this door has never had'
                    f'{suggestion(name, members)}; run facevote revoke "{name}" --undo'
                )
        return settings


def own_keys(state: DoorState, recognizer: Recognizer) -> tuple[Keyring, list[str]]:
    """Return the keys of a door with no console, and all its members, with a face or without."""
    own = state.keys()
    if not own:
        return Keyring(), list(recognizer.people)
    holders = {
        recognizer.enrolled(holder.name) or holder.name: holder
        for holder in own.holders
        if recognizer.enrolled(holder.name) or not holder.has_face
    }
    faceless = [name for name in holders if not recognizer.enrolled(name)]
    return keyring(own.salt, holders, {}), [*recognizer.people, *faceless]


@cache
def _system_zone() -> str | None:
    """Return the name of the system's time zone, if it has one."""
    import tzlocal  # only a paired door needs it

    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(tzlocal.get_localzone_name() or "").key
    return None
