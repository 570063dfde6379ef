"""One person's PINs and cards, in the state of a door with no console."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from facevote_access.card_digests import HashedCard
from facevote_access.card_index import IN_DOUBT, CardIndex
from facevote_access.keys import card_label, free_pin, new_salt
from facevote_device.admin.revoking import look_up
from facevote_device.state.folder import DoorState
from facevote_device.state.own_keys import OwnHolder, OwnKeys
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key, suggestion, tidy


class GivenCard(NamedTuple):
    label: str
    has_replaced: bool  # the first release had stored another card for it by mistake


class LocalCredentials:
    """Finds one member by name, and changes their keys."""

    def __init__(self, name: str, config: Path | None, model: Path | None, no_face: bool) -> None:
        door = look_up(name, config, model)
        self.state, recognizer = door.state, door.recognizer
        if self.state.pairing():
            raise FacevoteError("this door has a console, and takes its PINs and cards from there")
        if not recognizer:
            raise FacevoteError("this door has not run yet: name its --model")
        keys = self.state.keys() or OwnKeys(new_salt())
        self.salt = keys.salt
        faceless = [each.name for each in keys.holders if not each.has_face]
        self._people = len(recognizer.people) + len(faceless) + int(no_face)
        known = next((x for x in keys.holders if name_key(x.name) == name_key(name)), None)
        spelling = recognizer.enrolled(name)
        if spelling and no_face:
            raise FacevoteError(f"{spelling} is in the model; someone else needs another name")
        if not (spelling or known or no_face):
            hint = suggestion(name, [*recognizer.people, *faceless])
            raise FacevoteError(f'nobody is called "{name}"{hint}; for someone new, pass --no-face')
        self.name = spelling or (known.name if known else tidy(name))
        self._has_face = bool(spelling) or bool(known and known.has_face and not no_face)
        self._has_left = self._has_face and not spelling

    @contextmanager
    def _changing(self, adds: bool = False) -> Iterator[tuple[OwnHolder, set[str | None]]]:
        """Yield their keys and every digest in use, read anew since a prompt may have waited."""
        if adds and self._has_left:
            raise FacevoteError(f"{self.name} has left the model; if they stay, pass --no-face")
        keys = self.state.keys() or OwnKeys(self.salt)
        own = next((x for x in keys.holders if name_key(x.name) == name_key(self.name)), None)
        if not own:
            own = OwnHolder(self.name, True)
            keys.holders.append(own)
        own.has_face = self._has_face
        yield own, {key for x in keys.holders for key in (x.pin, x.duress, *x.cards)}
        keys.holders = [each for each in keys.holders if each.pin or each.cards]
        self.state.keep_keys(keys)

    def save(self) -> None:
        with self._changing():
            pass

    def give_pin(self, is_duress: bool, typed: str | None) -> str:
        with self._changing(adds=True) as (own, taken):
            if is_duress and not own.pin:
                raise FacevoteError(f"give {self.name} a usual PIN first")
            pin, digest = free_pin(typed, self._people, self.salt, taken.__contains__)
            if is_duress:
                own.duress, own.lengths["duress"] = digest, len(pin)
            else:
                own.pin, own.lengths["pin"] = digest, len(pin)
        return pin

    def remove_pin(self, only_duress: bool) -> None:
        with self._changing() as (own, _):
            own.duress = None
            own.lengths.pop("duress", None)
            if not only_duress:
                own.pin = None
                own.lengths.pop("pin", None)

    def give_card(self, card: HashedCard, label: str | None = None) -> GivenCard:
        """Give them a card, or relabel one that they have."""
        label = card_label(label or "")
        with self._changing(adds=True) as (own, _):
            index = own_cards(self.state)
            if rival := index.rival(card, own.name):
                doubt = "" if rival in index.same(card) else f", or one like it. {IN_DOUBT}"
                raise FacevoteError(f"someone else has that card: {rival.holder}{doubt}")
            theirs = index.completed(card) or next(iter(index.same(card)), None)
            if theirs:
                own.remove_card(theirs.id)
            if misread := index.misread(card, own.name):
                own.remove_card(misread.id)
            if name_key(label) in map(name_key, own.cards.values()):
                raise FacevoteError(f'{self.name} has another card with the label "{label}"')
            digests = theirs.digests if theirs else card.digests
            former = theirs or misread
            own.add_card(digests, label or (former.label if former else None))
        return GivenCard(own.cards[digests.read], has_replaced=misread is not None)

    def remove_cards(self, card: HashedCard | None, label: str | None) -> int:
        """Take a card away by its number or its label, or with neither, all. Count them."""
        with self._changing() as (own, _):
            gone = own.stored_cards()
            if card:
                index = CardIndex(gone)
                gone = index.same(card) or index.alike(card)
            if label is not None:
                gone = [each for each in gone if name_key(each.label or "") == name_key(label)]
            if not gone:
                raise FacevoteError(
                    f"{self.name} has no such card. Give its whole number, "
                    "or its --label, which facevote check lists"
                )
            for each in gone:
                own.remove_card(each.id)
        return len(gone)


def own_cards(state: DoorState) -> CardIndex:
    keys = state.keys()
    holders = keys.holders if keys else []
    return CardIndex(card for holder in holders for card in holder.stored_cards())
