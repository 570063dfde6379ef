"""What one row makes of one person. A blank lifts no limit, and what was set by hand stays."""

from datetime import datetime
from functools import cache, partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from facevote_access.compare import admits_more
from facevote_access.moments import parse_moment
from facevote_access.protocol import Member
from facevote_access.revisions import terms
from facevote_access.terms import Terms
from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.choices import Choices
from facevote_console.importers.lists.outcome import Note, NoteCode
from facevote_console.importers.lists.rejoining import old_end_note
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.site.checks import external_key, is_wider
from facevote_console.site.core import new_id
from facevote_console.site.typed_dates import typed_in_words

BY_THE_LIST = "by the list"  # stands for how consent was given, until it is known who applies it
ANYONE = Member("", "", ())


class Step(NamedTuple):
    line: int | None  # None for someone who is missing from the list
    old: Record | None  # None for a newcomer
    new: Record


class Updater:
    def __init__(self, roster: Roster, choices: Choices, now: datetime, has_groups: bool) -> None:
        self.notes: list[Note] = []
        self._roster, self._choices, self._now = roster, choices, now
        self._usual_groups = () if has_groups else tuple(sorted(set(choices.groups)))
        self._is_wider = cache(partial(is_wider, roster.zone))

    def step(self, row: Row, old: Record | None, name: str | None, has_lost_id: bool) -> Step:
        """`name` is their new name, if they are to have one."""
        entry = row.entry
        person = old or Record(self._usual_groups, new_id(), row.label)
        fields: dict[str, Any] = {
            "name": name or person.name,
            "listed_name": entry.name or person.listed_name or person.name,
            "email": entry.email or person.email,
        }
        if has_lost_id or (row.id_key and row.id_key != external_key(person.external_id or "")):
            fields["external_id"] = entry.external_id
        fields |= self._revocation(row, person, is_new=old is None)
        fields |= self._date(row, person, "starts") | self._date(row, person, "ends")
        fields |= self._consent(row, person)
        if row.groups is not None:
            fields["groups"] = self._groups(row, person, row.groups)
        new = replace(person, **fields)
        self._remark_on(row, old, new)
        if old and (note := old_end_note(self._roster, row, old, new, self._now)):
            self.notes.append(note)
        return Step(row.line, old, new)

    def _revocation(self, row: Row, person: Record, is_new: bool) -> dict[str, Any]:
        entry = row.entry
        if entry.barred or (is_new and entry.barred_if_new):
            if not entry.barred:
                self._note(row, "blank-status", "Their status is blank, so they are revoked.")
            if person.is_revoked_by_hand:
                return {}
            return {"revoked": True, "list_revocation": "marked"}
        if not person.revoked:
            return {}
        if person.is_revoked_by_hand:
            sentence = (
                "They were revoked by hand, which no list undoes. "
                "If they should have access again, open their page under People."
            )
            self._note(row, "revoked-by-hand", sentence)
            return {}
        # Only a list of everyone shows, by naming someone, that they have not left.
        is_back = self._choices.leavers != "nobody" and not entry.barred_if_new
        if entry.barred is False or (person.list_revocation == "missing" and is_back):
            return {"revoked": False, "list_revocation": None}
        ways = "a row that says that they are allowed in"
        if person.list_revocation == "missing":
            ways += ", or by a list whose missing people have left"
        sentence = f"They stay revoked, as an earlier list said. They come back by {ways}."
        self._note(row, "still-revoked", sentence)
        return {}

    def _date(self, row: Row, person: Record, field: str) -> dict[str, Any]:
        is_end, wanted = field == "ends", getattr(row.entry, field)
        if wanted is None and not (is_end and row.entry.never_ends):
            return {}
        held, given = getattr(person, field), getattr(person, f"given_{field}")
        word = "end" if is_end else "start"
        if self._is_wider(wanted, held, is_end):
            if self._is_wider(given, held, is_end) and not self._choices.widens_dates:
                sentence = f"Their {word} stays as it was set by hand: {self._said(held, is_end)}."
                self._note(row, "dates-by-hand", sentence)
                return {}
            if held != given:
                sentence = f"This replaces the {word} set by hand: {self._said(held, is_end)}."
                self._note(row, "dates-replaced", sentence)
        elif not self._is_wider(held, wanted, is_end):
            wanted = held  # it is the same moment, perhaps in other words
        return {field: wanted, f"given_{field}": wanted}

    def _consent(self, row: Row, person: Record) -> dict[str, Any]:
        agrees = row.entry.consent
        if agrees is None or agrees == bool(person.consent):
            return {"declined": True} if agrees is False else {}
        if not agrees:
            sentence = "The list says that they do not agree. Withdraw their face on their page."
        elif person.declined:
            sentence = (
                "They once said that they do not agree. If they do now, say so on their page."
            )
        else:
            return {"consent": BY_THE_LIST}
        self._note(row, "consent", sentence)
        return {}

    def _groups(self, row: Row, person: Record, wanted: tuple[int, ...]) -> tuple[int, ...]:
        own = self._roster.own_hours(person)
        if not own:
            return wanted
        bypassing = tuple(group for group in wanted if self._bypasses(group, person, own))
        if bypassing:
            names = ", ".join(self._roster.names_of(bypassing))
            sentence = f"They do not join {names}, which would let them in outside their own hours."
            self._note(row, "own-hours", sentence)
        return tuple(sorted({*own, *wanted}.difference(bypassing)))

    def _bypasses(self, group: int, person: Record, own: list[int]) -> bool:
        """Say whether a group would admit them at more times, at a door of their own hours."""
        if group in person.groups:
            return False
        doors = [x for x in self._roster.permits.values() if not x.keys().isdisjoint(own)]
        if not doors:  # their hours will apply to doors that are yet to come
            return True
        holidays = frozenset(self._roster.holidays)
        for permits in doors:
            given: dict[int, Terms] = {
                id: terms(ANYONE, permits[id], holidays)
                for id in permits.keys() & {group, *person.groups}
            }
            offered = given.pop(group, None)
            if offered and admits_more(
                (offered,), (*given.values(),), self._now, self._roster.zone
            ):
                return True
        return False

    def _remark_on(self, row: Row, old: Record | None, new: Record) -> None:
        if not (old or new.groups):
            self._note(row, "no-group", "They are in no group, so no door opens for them.")
        elif not (new.groups or new.revoked):
            sentence = (
                "They are in no group, so no door opens for them. "
                "Give them one on their page, or in a column of groups in the list."
            )
            self._note(row, "no-group", sentence)
        if old and (by_hand := self._roster.groups_by_hand.get(old.id)):
            self._remark_on_groups(row, new, by_hand & ({*old.groups} ^ {*new.groups}))
        zone = self._roster.zone
        if (
            new.starts
            and new.ends
            and parse_moment(new.starts, zone) >= parse_moment(new.ends, zone, is_end=True)
        ):
            start, end = self._said(new.starts, False), self._said(new.ends, True)
            sentence = f"No door opens for them: their start is {start}, and their end is {end}."
            self._note(row, "no-time", sentence)
        if old and new.name == old.name:
            return
        if new.name != row.label:
            sentence = f"This name is already in use, so they are called {new.name}."
            self._note(row, "namesake", sentence)
        if old and self._roster.has_way_in(old):
            sentence = f"They were {old.name}, and keep that person's photos, PIN and history."
            self._note(row, "renamed", sentence)

    def _said(self, moment: str, is_end: bool) -> str:
        return typed_in_words(moment, self._roster.zone, is_end)

    def _remark_on_groups(self, row: Row, new: Record, undone: set[int]) -> None:
        for group in sorted(undone):
            (name,) = self._roster.names_of((group,))
            if group in new.groups:
                sentence = f"They join {name} again, though they were taken out of it by hand."
            else:
                sentence = f"They leave {name}, though they were put in it by hand."
            self._note(row, "groups-replaced", sentence)

    def _note(self, row: Row, code: NoteCode, sentence: str) -> None:
        self.notes.append(Note(row.line, row.label, code, sentence))
