"""Whom `facevote revoke` has refused. Each has files of their own, so no write can lose another.

revoked/HASH        the name that was typed, or nothing once its owner is erased
revoked/HASH.KEY    the id that this name stood for, at a door with a console
"""

from collections.abc import Collection
from typing import NamedTuple

from facevote_access.protocol import digest
from facevote_device.state.folder import REVOKED, DoorState


class RevokedId(NamedTuple):
    name: str  # the hash of the one under which they were revoked
    id: str

    @property
    def file(self) -> str:
        return f"{REVOKED}/{self.name}.{digest(self.id.encode())}"


class Revocations(NamedTuple):
    names: dict[str, str]  # by hash
    ids: frozenset[RevokedId]


def read_revocations(state: DoorState) -> Revocations:
    names, ids = {}, set()
    for file, text in state.revoked_files().items():
        hashed, _, key = file.partition(".")
        if key:
            ids.add(RevokedId(hashed, text))
        else:
            names[hashed] = text
    return Revocations(names, frozenset(ids))


def add(state: DoorState, revocations: Revocations) -> None:
    """Store the ids first, so that a running door never has to guess whom a name means."""
    for revoked in revocations.ids:
        state.write(revoked.file, revoked.id.encode())
    for hashed, name in revocations.names.items():
        state.write(f"{REVOKED}/{hashed}", name.encode())


def remove(state: DoorState, revocations: Revocations) -> None:
    """Remove the ids last, for the same reason."""
    for hashed in revocations.names:
        state.remove(f"{REVOKED}/{hashed}")
    for revoked in revocations.ids:
        state.remove(revoked.file)


def forget_names(state: DoorState, ids: Collection[str], hashes: Collection[str]) -> None:
    """Empty the names of people who were erased. They stay refused."""
    revocations = read_revocations(state)
    erased = {revoked.name for revoked in revocations.ids if revoked.id in ids}.union(hashes)
    add(state, Revocations(dict.fromkeys(erased & revocations.names.keys(), ""), frozenset()))
