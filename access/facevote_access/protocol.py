"""What a door and its console say to each other, as MessagePack. The door always calls.

pair     Greeting -> Welcome
wait     Poll -> Reply, held until there is news or HOLD has passed
model    the revision's model file
events   a list of Logged
sightings  a list of Sighting, only if the revision asks for them
view     the camera's view, after a command
picture  Picture -> Demand, over and over while someone watches

The protocol only grows. Each side ignores a field that it does not know, and takes any code.
`stand_ins` says what the `exact_` fields are for.
"""

import hashlib
from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from facevote_access.open_messages import Opening, OpenState

VERSION = 1
PATH = "/link"  # then the version, then the call
HOLD = 2.0  # seconds; it is the heartbeat too, and bounds how long a dead connection is trusted
EVENTS_AT_ONCE = 200
# The first console tells a replaced device this, with a bare 401. Later ones sign their answer.
FIRST_DENIAL = "it does not know this device; another may have taken its place"
# The rules that every released door enforces. A later kind of rule adds its name to `ENFORCED`.
FIRST_RULES = (
    "hours",
    "holidays",
    "lock-down",
    "passes",
    "face_and_pin",
    "face_and_card",
    "card_and_pin",
)
ENFORCED = (*FIRST_RULES, "known-time", "face-withheld")

ShortText = Annotated[str, Meta(max_length=100)]
Text = Annotated[str, Meta(max_length=100_000)]
Number = Annotated[int, Meta(ge=0, le=2**62)]
Mode = Literal["face_and_pin", "face_and_card", "card_and_pin"]
Zone = tuple[float, float, float, float]
Troubles = Annotated[tuple[tuple[ShortText, Text], ...], Meta(max_length=50)]  # codes, with reasons


class Permit(Struct, frozen=True):
    """When one of the site's groups may use this door."""

    hours: tuple[str, ...]
    starts: datetime | None = None
    ends: datetime | None = None
    rests_on_holidays: bool = False


class Member(Struct, frozen=True, array_like=True):
    id: str
    name: str
    groups: tuple[int, ...]
    is_revoked: bool = False
    starts: datetime | None = None
    ends: datetime | None = None
    pin: str | None = None  # digests, like the next two
    duress: str | None = None
    cards: tuple[str, ...] = ()
    is_face_withheld: bool = False  # their face counts for nothing, but their keys still do
    numbered: int = 0  # how many of `cards`, from the first, are known to be of a card's number

    @property
    def card_numbers(self) -> tuple[str, ...]:
        return self.cards[: self.numbered]


class GuestPass(Struct, frozen=True, array_like=True):
    id: str
    name: str
    digest: str
    starts: datetime
    ends: datetime
    is_single: bool
    is_used: bool
    is_withdrawn: bool


class Retention(Struct, frozen=True):
    """How long the site keeps what its doors log. A door's own settings may keep it for less."""

    days: Annotated[int, Meta(ge=1)]
    snapshot_days: Number  # 0 keeps none
    is_agreed: bool  # until an owner has agreed, a door only counts what it would delete


class ErasedFace(Struct, frozen=True, array_like=True):
    """A member's face was erased. A restored site learns of that from a door's memory."""

    times: Number
    was_withdrawn: bool  # by their own wish


class Revision(Struct):
    """All that the console has to say to one door. It is applied whole."""

    site: str
    timezone: str
    permits: dict[int, Permit]  # by group
    members: list[Member]
    holidays: list[date]
    erased: list[str]  # ids
    erased_names: list[str]  # hashes, for events from before the door had a console
    model: str | None  # its checksum; None keeps the one that the door has
    is_locked_down: bool = False
    keeps_snapshots: bool = False
    is_way_out: bool = False  # a grant at this door means that the person left
    zone: Zone | None = None
    salt: bytes = b""
    passes: list[GuestPass] = []
    modes: dict[str, list[str]] = {}  # the hours of each
    infrared_with_pin: bool = True
    infrared_face: bool = False  # the door's own settings win, if they set it
    retention: Retention | None = None  # None from a console that is too old to say
    erased_faces: dict[str, ErasedFace] = {}  # by id; a door erases its snapshots of them
    learns: bool = False  # the door reports sightings
    not_learnt: tuple[str, ...] = ()  # the ids of those who have declined that
    enrolling: dict[str, datetime] = {}  # by id, until when someone may enrol at this door
    rings_for_waiting: bool = False  # a visitor who waits rings the bell
    opening: Opening = Opening()  # an older door ignores it, and stays locked


class OwnTerms(Struct, frozen=True, array_like=True):
    hours: tuple[str, ...]
    starts: datetime | None = None
    ends: datetime | None = None
    refusal: ShortText | None = None


class OwnRules(Struct, frozen=True):
    """What a door refuses by itself, through its settings and `facevote revoke`."""

    timezone: ShortText | None = None  # None if the door cannot name its system's
    usual: OwnTerms = OwnTerms(("always",))
    people: dict[ShortText, OwnTerms] = {}  # by id; only those who differ from the usual
    modes: dict[ShortText, list[str]] = {}
    infrared_with_pin: bool = True
    infrared_face: bool | None = None


class ShownCard(Struct, frozen=True):
    """A card that was just read, so that it can be given to someone, or its holder found."""

    digest: ShortText  # of the text that the reader gave
    ending: ShortText  # it is empty, except from a door that is old enough to send the last digits
    time: Annotated[float, Meta(ge=0, le=2**37)]  # by the door's clock
    number: ShortText | None = None  # the digest of its number, if the door can tell that


class LogState(Struct, frozen=True):
    """What a door's log held beyond a `retention`, when it was last pruned."""

    own_days: Number  # for which its own settings keep events
    retention: Retention | None = None  # None until it has counted by its console's
    events: Number = 0
    snapshots: Number = 0


class Status(Struct, frozen=True):
    mode: ShortText  # "live" or "not running"
    version: ShortText
    clock: Annotated[float, Meta(ge=0, le=2**37)]  # Unix seconds
    revision: ShortText = ""  # the digest of the one that is in force, stored, and erased by
    model: ShortText = ""
    has_lock: bool = False
    allows_unlock: bool = False
    has_own_rules: bool = False
    checks_pictures: bool = True
    reads: tuple[ShortText, ...] = ()  # "pin" and "card"
    shown_card: ShownCard | None = None  # the latest that the door did not know
    known_card: ShownCard | None = None  # and the latest that it did
    is_unlocked: bool = False
    is_open: bool | None = None
    troubles: Troubles = ()
    exact_troubles: Troubles | None = None
    needs_turn: bool | None = None  # None from a door that is too old to ask for one
    infrared_face: bool = False  # as it is in force
    enforces: tuple[ShortText, ...] = FIRST_RULES
    is_time_known: bool | None = None  # None from a door that is too old to say
    is_awaiting_turn: bool = False
    run: ShortText = ""  # random for each start, so that two copies of one door can be told apart
    log: LogState | None = None  # None from a door that is too old to obey a retention
    erases_faces: bool = False  # it obeys a revision's `erased_faces`
    learns: bool = False  # it can report sightings, and obeys each person's own threshold
    can_ring: bool = False  # it obeys a revision's `rings_for_waiting`
    opening: OpenState | None = None  # None from a door that is too old to stand open
    has_unsent: bool | None = None  # of its events; None from a door that is too old to say
    sends_pictures: bool = False  # it obeys `watch`

    @property
    def standing(self) -> Troubles:
        """The troubles, as exactly as the door tells them."""
        return self.troubles if self.exact_troubles is None else self.exact_troubles


class Poll(Struct):
    status: Status
    has: ShortText  # the digest of the last revision that came
    nonce: bytes
    memory: bytes | None = None  # that revision, if the last reply asked for it
    may_hold: bool = True
    own: bytes | None = None  # its OwnRules, unless the console is known to have them


class Command(Struct):
    verb: ShortText  # such as "unlock", "hold" or "lock"; a door ignores one that it does not know
    by: str = ""
    after: float = 0  # seconds from the poll's arrival, so that its age needs no shared clock
    minutes: float = 0  # of a hold


class Reply(Struct):
    revision: bytes | None = None
    commands: list[Command] = []
    wants_memory: bool = False  # the site was restored, and may have forgotten things
    clock: float = 0  # the console's
    is_training: bool = False
    failure: str | None = None  # of the last training
    is_time_known: bool | None = None  # None from a console that is too old to say
    has_own: ShortText | None = None  # the digest of this door's OwnRules; None as above


class Problem(Struct):
    """The JSON of a refusal."""

    detail: str


class Greeting(Struct):
    code: ShortText


class Welcome(Struct):
    name: str
    secret: bytes


class Logged(Struct):
    """A row of the door's audit log. `row` and `time` name it, however often it is sent."""

    row: Number
    time: Annotated[datetime, Meta(tz=True)]
    event: ShortText
    code: ShortText
    reason: Text
    model: ShortText
    replay: bool = False
    frame: Number | None = None
    score: float | None = None
    person: Text | None = None
    person_id: ShortText | None = None
    nearest: Text | None = None
    nearest_id: ShortText | None = None
    snapshot: Annotated[bytes, Meta(max_length=100_000)] | None = None
    exact_code: ShortText | None = None
    # The digest of a PIN or a card that the door did not know. That of its number may follow.
    key: ShortText | None = None
    exact_event: ShortText | None = None
    way_out: bool | None = None  # the person left; None from a door that is too old to say
    is_repeat: bool = False  # an alarm that the console had taken before it was restored


def digest(revision: bytes) -> str:
    return hashlib.sha256(revision).hexdigest()[:32]


def is_empty_zone(zone: Zone) -> bool:
    return min(zone[2] - zone[0], zone[3] - zone[1]) < 0.02
