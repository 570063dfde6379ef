"""A door's part in erasing someone."""

import time
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

from facevote.recognizer import Recognizer
from facevote.summary import plural
from facevote_access.redaction import name_hash
from facevote_device.admin import receiving, revoking
from facevote_device.audit.log import AuditLog
from facevote_device.audit.schema import set_aside_copies
from facevote_device.settings.mistakes import mentions
from facevote_device.settings.reading import load_settings, log_path
from facevote_device.state.folder import DoorState
from facevote_device.state.roster import Known
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key

SETTLE = 1.5  # seconds for a running door to log what it has to say of the change


def erase(name: str, data: BinaryIO, checksum: str | None, model: Path, config: Path | None) -> str:
    """Erase someone, and say what is gone. With a `checksum`, `data` is a model without them."""
    state, gone, left = DoorState(config), [], []
    try:
        revoking.revoke(name, config, model)
        state.revoke(name, keep_name=False)
    except revoking.NeverHad:
        # Someone may have left before the door kept names. Otherwise this is a typo.
        if not _is_logged(name, state):
            raise
    state.forget_keys({name_hash(name)})
    if checksum and _holds(model, name):
        receiving.receive(data, checksum, model, config, may_add=False)
    while checksum and data.read(2**20):
        pass
    if holding := [each for each in (model, state.model()) if each and _holds(each, name)]:
        left.append(f"their codes in {holding[0]}, though they are refused")
    else:
        gone.append("the model")
    receiving.forget_previous(model)
    gone.append("the rollback copy")
    time.sleep(SETTLE)
    path = log_path(state.wiring())
    if path.exists():
        with closing(AuditLog(path)) as log:
            count = sum(map(log.erase, [name, *_former_names(name, log, state)]))
            gone.append(f"the audit log ({plural(count, 'event')})")
            if count := log.nameless_snapshots():
                left.append(f"{plural(count, 'snapshot')} with no name (log --erase-snapshots)")
        left += [f"the damaged log {copy}" for copy in set_aside_copies(path)]
    with suppress(FacevoteError):
        if name_key(name) in (name_key(each) for _, each in mentions(load_settings(config))):
            left.append(f"their name in {config}, which can be taken out at any time")
    outcome = f"gone from {', '.join(gone)}."
    return f"{outcome} Still there: {'; '.join(left)}." if left else outcome


def _former_names(name: str, log: AuditLog, state: DoorState) -> list[str]:
    """Return what the log called them before a rename, unless a member has that name now."""
    aliases, model = state.memory().roster.get(name_hash(name), Known()).aliases, state.model()
    former = [each for each in log.names() if name_hash(each) in aliases]
    return [each for each in former if not (model and _holds(model, each))]


def _is_logged(name: str, state: DoorState) -> bool:
    path = log_path(state.wiring())
    if not path.exists():
        return False
    with closing(AuditLog(path)) as log:
        return name_key(name) in map(name_key, log.names())


def _holds(model: Path, name: str) -> bool:
    return model.exists() and Recognizer.load(model).enrolled(name) is not None
