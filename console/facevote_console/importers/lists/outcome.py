"""What a list would do, or did, as pages, the API and the command show it."""

from typing import Literal

from msgspec import Struct

from facevote_access.cards import Card
from facevote_console.errors import Conflict, Refused
from facevote_console.importers.lists.columns import Column
from facevote_console.importers.lists.encodings import EncodingQuestion
from facevote_console.importers.lists.entries import DateQuestion, Mistake
from facevote_console.importers.lists.status_words import StatusWord

NoteCode = Literal[
    "erased",  # with this and the next four, the row is passed over whole
    "former-name",
    "revoked-name",
    "revoked-email",
    "earlier-id",  # of someone who has rejoined, and has another row
    "rejoined",  # they keep their record, under a new id
    "old-end",  # it has passed, and stays though they have a new id
    "erased-name",  # they join, as someone else
    "partial-name",
    "limit-missing",  # an earlier list had a column that limits, and this one has none
    "revoked-by-hand",
    "still-revoked",  # by an earlier list, which this one does not contradict
    "blank-status",
    "dates-by-hand",  # they stay, unless `Choices.widens_dates`
    "dates-replaced",
    "groups-replaced",  # they were changed by hand
    "no-time",
    "own-hours",
    "card-taken",
    "card-passed",  # from someone who has no access
    "card-not-theirs",  # they have no access, and it is someone else's
    "consent",
    "no-group",
    "namesake",
    "renamed",
]


class Listed(Struct):
    """The person of one row, as they will be afterwards."""

    line: int
    id: str | None  # None for a newcomer, until the list is applied
    name: str
    listed_name: str  # namesakes share this, and each has a `name` that tells them apart
    external_id: str | None
    email: str | None
    groups: list[int]
    starts: str | None
    ends: str | None
    revoked: bool
    has_consent: bool
    declined: bool
    is_new: bool
    cards: list[str] = []  # how each in their row was understood; it holds the number


class Changed(Struct):
    """Someone who was here already, and what changes for them."""

    line: int | None  # None if they are missing from the list
    id: str
    name: str
    fields: list[str]  # of name, external_id, email, groups, starts, ends, revoked, consent, cards
    words: list[str]  # a phrase for each, such as "ends 2027-12-31"


class Missing(Struct):
    id: str
    name: str


class Note(Struct):
    """Something in a row that is not done as it says, or that deserves a look."""

    line: int
    name: str
    code: NoteCode
    sentence: str


class DoorEffect(Struct):
    """Who gains and who loses at one door, by name. Someone whose hours move does both."""

    id: str
    name: str
    gains: list[str]
    losses: list[str]


class Doubt(Struct):
    """A row that may be this person's, or someone else's. `Choices.same_person` answers it."""

    line: int
    person: str  # their id
    name: str  # theirs
    listed_name: str  # the row's
    sentence: str


class CardQuestion(Struct):
    """The first card that has several meanings. `Choices.card_formats` answers it."""

    line: int
    text: str
    meanings: list[Card]


class Preview(Struct, kw_only=True):
    """While a mistake or a question stands, only the fields before `people` are filled in."""

    columns: list[Column]  # each with the meaning that was used
    remarks: list[str] = []  # sentences about the whole list
    mistakes: list[Mistake] = []
    encoding_question: EncodingQuestion | None = None  # it comes before all else
    status_words: list[StatusWord] = []  # the unknown ones, answered or not
    date_question: DateQuestion | None = None
    card_question: CardQuestion | None = None
    doubts: list[Doubt] = []
    awaits_leavers: bool = False  # a mistake goes if those who are missing have left
    people: list[Listed] = []  # one for each row that is not passed over whole
    changed: list[Changed] = []  # the leavers are not among them
    joining: dict[str, list[str]] = {}  # by a group's name, those of them who join it
    leavers: list[Missing] = []  # they are revoked for being missing
    staying: list[Missing] = []  # they are missing too, and keep their access
    notes: list[Note] = []
    doors: list[DoorEffect] = []  # only those at which something changes
    ending: int = 0  # how many lose all the access that they have now
    ends_many: bool = False  # so it is applied only with `Choices.ends_many`
    fingerprint: str = ""  # of all that it does; `apply` takes it as `previewed`

    @property
    def added(self) -> list[Listed]:
        return [each for each in self.people if each.is_new]

    @property
    def unchanged(self) -> int:
        """Return how many of the list's people were here already, and stay as they are."""
        changed = {each.id for each in self.changed}
        return sum(not each.is_new and each.id not in changed for each in self.people)

    @property
    def fewer_limits(self) -> bool:
        """Say whether it is applied only with `Choices.fewer_limits`."""
        return any(note.code == "limit-missing" for note in self.notes)

    @property
    def open_words(self) -> list[StatusWord]:
        return [word for word in self.status_words if word.lets_in is None]

    @property
    def is_ready(self) -> bool:
        """Say whether it has no mistake and no open question, but for what is to be confirmed."""
        about_cells = self.encoding_question or self.date_question or self.card_question
        return not (self.mistakes or about_cells or self.open_words or self.doubts)


class NotReady(Refused):
    """A list has mistakes or open questions. The message names them."""

    def __init__(self, message: str, preview: Preview) -> None:
        super().__init__(message, "file")
        self.preview = preview


class Outdated(Conflict):
    """A list would no longer do what was previewed. `preview` says what it would do now."""

    def __init__(self, preview: Preview) -> None:
        super().__init__("The site has changed since the preview, so nothing was imported.")
        self.preview = preview
