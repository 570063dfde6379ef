"""Refusing someone in the door's own state. It works while the settings are faulty, too."""

from contextlib import suppress
from pathlib import Path

from facevote.recognizer import Recognizer
from facevote_access.decide import REASONS
from facevote_access.redaction import name_hash
from facevote_access.rules import Rules
from facevote_device.rules.rulebook import Rulebook
from facevote_device.state.folder import DoorState
from facevote_device.state.roster import Known
from facevote_models.errors import FacevoteError
from facevote_models.names import suggestion, tidy


class NeverHad(FacevoteError):
    pass


def revoke(name: str, config: Path | None, model: Path | None = None) -> str:
    state, recognizer = look_up(name, config, model)
    roster, door = state.memory().roster, _door(config)
    if roster and name_hash(name) not in roster:
        hint = suggestion(name, recognizer.people if recognizer else [], 3)
        raise NeverHad(f'{door} has never had anybody called "{name}"{hint}')
    spelling = (recognizer and recognizer.enrolled(name)) or tidy(name)
    if name_hash(name) not in state.revoked():
        state.revoke(spelling)
    if state.has_run():
        return f"{spelling} is refused at {door}, whatever its settings say."
    unchecked = " The name was not checked." * (not roster)
    return f"No door has run on {config} yet. One that does will refuse {spelling}.{unchecked}"


def restore(name: str, config: Path | None, model: Path | None = None) -> str:
    state, recognizer = look_up(name, config, model)
    revoked, hashed = state.revoked(), name_hash(name)
    # Revoked under an earlier name. One that is still a member's is theirs to undo.
    earlier = state.memory().roster.get(hashed, Known()).aliases
    earlier -= set(map(name_hash, recognizer.people if recognizer else []))
    if not (lifted := revoked.keys() & {hashed, *earlier}):
        hint = suggestion(name, filter(None, revoked.values()), 3)
        hint = hint or "; a refusal in the settings or the console is lifted there"
        raise FacevoteError(f'facevote revoke has not refused "{name}" at {_door(config)}{hint}')
    for each in lifted:
        state.restore(each)
    with suppress(FacevoteError):
        member = recognizer and recognizer.enrolled(name)
        rules = Rulebook(config).read(recognizer).rules if recognizer else Rules()
        refusal = member and rules.own.objection(rules.ids[member], None)
        if refusal in ("revoked", "renamed"):
            return f"Undone, but {member} is still refused: {REASONS[refusal]}. See facevote check."
    return f"The settings decide on {tidy(name)} again, at {_door(config)}."


def look_up(
    name: str, config: Path | None, model: Path | None
) -> tuple[DoorState, Recognizer | None]:
    """A revocation that is filed where no door reads it would be worse than an error."""
    rulebook = Rulebook(config)
    state = rulebook.state
    if not tidy(name):
        raise FacevoteError("the name is empty")
    if not (config.is_file() if config else state.folder.exists()):
        problem = f"there are no settings at {config}" if config else "no door was found"
        raise FacevoteError(f"{problem}: name the door's --config")
    others = [] if state.folder.exists() else list(state.folder.parent.glob("*.state"))
    if others and not model:
        raise FacevoteError(
            f"no door has run on {config}, but one has on {others[0].stem}.toml: name that, or "
            "name this new door's --model"
        )
    if not (model := model or state.model()):
        return state, None
    try:
        recognizer = Recognizer.load(model)
    except FacevoteError:  # the door runs on its last good one, whose names it remembers
        return state, None
    rulebook.learn(recognizer)
    rulebook.keep()
    return state, recognizer


def _door(config: Path | None) -> str:
    return f"the door of {config}" if config else "the door that has no settings file"
