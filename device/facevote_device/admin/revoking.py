"""Refusing someone in the door's own state. It works while the settings are faulty, too."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from facevote.recognizer import Recognizer
from facevote_access.decide import REASONS
from facevote_access.redaction import name_hash
from facevote_device.rules.rulebook import Rulebook
from facevote_device.state import revocations
from facevote_device.state.folder import DoorState
from facevote_device.state.members import Members
from facevote_device.state.revocations import Revocations, RevokedId, read_revocations
from facevote_device.state.roster import Known
from facevote_models.errors import FacevoteError
from facevote_models.names import suggestion, tidy


class NeverHad(FacevoteError):
    pass


class FoundDoor(NamedTuple):
    state: DoorState
    recognizer: Recognizer | None
    names: dict[str, str]  # of its members, by id
    members: Members | None  # if it has a console

    def id_of(self, name: str) -> str | None:
        """Return the console's id of whoever has this name, or had it last."""
        return self.members.holders.get(name_hash(name)) if self.members else None

    def spelling(self, name: str) -> str:
        """Return the name that this person goes by now."""
        if self.members:
            return self.names.get(self.id_of(name) or "", tidy(name))
        return (self.recognizer and self.recognizer.enrolled(name)) or tidy(name)


def revoke(name: str, config: Path | None, model: Path | None = None) -> str:
    """Refuse someone at this door, and return what to tell the owner."""
    door, hashed = look_up(name, config, model), name_hash(name)
    roster, spelling = door.state.memory().roster, door.spelling(name)
    if roster and hashed not in roster:
        hint = suggestion(name, door.names.values(), 3)
        raise NeverHad(f'{_door(config)} has never had anybody called "{name}"{hint}')
    if id := door.id_of(name):
        revocations.add(door.state, Revocations({}, frozenset([RevokedId(hashed, id)])))
    if hashed not in door.state.revoked():
        door.state.revoke(spelling if name_hash(spelling) == hashed else tidy(name))
    if door.state.has_run():
        return f"{spelling} is refused at {_door(config)}, whatever its settings say."
    outcome = f"No door has run on {config} yet. One that does will refuse {spelling}."
    return outcome if roster else f"{outcome} The name was not checked."


def restore(name: str, config: Path | None, model: Path | None = None) -> str:
    """Undo `revoke`, and return what to tell the owner."""
    door = look_up(name, config, model)
    standing, id = read_revocations(door.state), door.id_of(name)
    lifted = _of_id(door, standing, name, id) if id else _of_name(door, standing, name)
    if not (lifted.names or lifted.ids):
        problem = f'facevote revoke has not refused "{name}" at {_door(config)}'
        raise FacevoteError(problem + _hint(door, standing, name))
    revocations.remove(door.state, lifted)
    spelling = door.spelling(name)
    if door.recognizer:
        with suppress(FacevoteError):
            rules = Rulebook(config).read(door.recognizer).rules
            refusal = rules.own.objection(rules.ids.get(spelling, ""), None)
            if refusal in ("revoked", "renamed"):
                why = REASONS[refusal]
                return f"Undone, but {spelling} is still refused: {why}. See facevote check."
    return f"The settings decide on {spelling} again, at {_door(config)}."


def _of_name(door: FoundDoor, standing: Revocations, name: str) -> Revocations:
    """Find them under earlier names too. One that is still a member's is that member's to undo."""
    earlier = door.state.memory().roster.get(name_hash(name), Known()).aliases
    hashes = {name_hash(name), *(earlier - set(map(name_hash, door.names.values())))}
    return Revocations(
        {hashed: text for hashed, text in standing.names.items() if hashed in hashes},
        frozenset(revoked for revoked in standing.ids if revoked.name in hashes),
    )


def _of_id(door: FoundDoor, standing: Revocations, name: str, id: str) -> Revocations:
    """Find them under any name. A name stays while someone else is revoked under it."""
    assert door.members
    person = door.members.people[id]
    theirs = {id, *(person.predecessors - door.names.keys())}
    ids = frozenset(revoked for revoked in standing.ids if revoked.id in theirs)
    hashes = {name_hash(name), *person.aliases, *(revoked.name for revoked in ids)}
    hashes -= {x.name for x in standing.ids - ids if x.id in door.members.people}
    return Revocations({x: text for x, text in standing.names.items() if x in hashes}, ids)


def _hint(door: FoundDoor, standing: Revocations, name: str) -> str:
    for revoked in standing.ids:
        if revoked.name == name_hash(name) and revoked.id in door.names:
            return f'; whom it refused under that name is now called "{door.names[revoked.id]}"'
    hint = suggestion(name, filter(None, standing.names.values()), 3)
    return hint or "; a refusal in the settings or the console is lifted there"


def look_up(name: str, config: Path | None, model: Path | None) -> FoundDoor:
    """Find the door. A revocation that is filed where no door reads it is worse than an error."""
    rulebook = Rulebook(config)
    state = rulebook.state
    if not tidy(name):
        raise FacevoteError("the name is empty")
    check_door_is_there(state)
    others = [] if state.folder.exists() else list(state.folder.parent.glob("*.state"))
    if others and not model:
        raise FacevoteError(
            f"no door has run on {config}, but one has on {others[0].stem}.toml: name that, or "
            "name this new door's --model"
        )
    model, recognizer = model or state.model(), None
    with suppress(FacevoteError):  # the door runs on its last good one, whose names it remembers
        recognizer = Recognizer.load(model) if model else None
    rulebook.learn(recognizer)
    rulebook.keep()
    if received := rulebook.site.received:
        return FoundDoor(state, recognizer, received.names, rulebook.own.memory.members)
    people = recognizer.people if recognizer else []
    return FoundDoor(state, recognizer, {each: each for each in people}, None)


def check_door_is_there(state: DoorState) -> None:
    if state.config and not state.config.is_file():
        raise FacevoteError(f"there are no settings at {state.config}: name the door's --config")
    if not state.config and not state.folder.exists():
        raise FacevoteError("no door was found: name the door's --config")


def _door(config: Path | None) -> str:
    return f"the door of {config}" if config else "the door that has no settings file"
