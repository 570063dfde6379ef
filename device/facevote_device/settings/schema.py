"""The schema of door.toml. The starter file, door.toml, explains every key."""

from typing import Annotated, Literal, Self, get_args
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from facevote_access.advice import DoorChecks
from facevote_access.protocol import Mode
from facevote_models.errors import FacevoteError

SETTINGS_VERSION = 1


Level = Literal["high", "low"]
PathText = Annotated[str, Meta(pattern=r"^[^\x00]*$")]
Pin = Annotated[int, Meta(ge=2, le=27, description="BCM number")]
BellKey = Annotated[str, Meta(pattern=r"^[^0-9]$(?!\n)", description="One character, and no digit")]


Share = Annotated[float, Meta(ge=0, le=1)]
Moment = Annotated[str, Meta(description="A date, or a date and a time")]


class SettingsError(FacevoteError):
    """The rules cannot be known."""


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Camera(Section, frozen=True):
    source: str | int = 0
    width: Annotated[int, Meta(ge=128, le=4096)] = 640
    height: Annotated[int, Meta(ge=96, le=4096, multiple_of=2)] = 480
    fps: Annotated[int, Meta(ge=2, le=60)] = 15
    rotate: Literal[0, 90, 180, 270] = 0
    ca_file: PathText | None = None

    def with_source(self, source: str | None) -> Self:
        """--source takes the place of the settings' own."""
        return self if source is None else replace(self, source=source)


class Recognition(Section, frozen=True):
    require_spoof_check: bool = True
    require_turn: bool = True
    near: Annotated[float, Meta(ge=0.05, le=0.9)] | None = None
    zone: tuple[Share, Share, Share, Share] | None = None  # left, top, right, bottom

    @property
    def needs_turn(self) -> bool:
        return self.require_spoof_check and self.require_turn


class Lock(Section, frozen=True):
    pin: Pin
    unlocks_on: Level  # no default: a wrong guess would hold the door open
    seconds: Annotated[float, Meta(ge=0.1, le=60)] = 5.0
    relock_on_open: bool = True


class ExitButton(Section, frozen=True):
    pin: Pin
    pressed: Level = "low"
    unlocks: bool = True


class Contact(Section, frozen=True):
    pin: Pin
    closed: Level = "low"
    held_open_seconds: Annotated[float, Meta(ge=0.1, le=3600)] = 30.0


class Fire(Section, frozen=True):
    pin: Pin
    active: Level = "low"  # the input's level during an alarm


class Doorbell(Section, frozen=True):
    pin: Pin
    pressed: Level = "low"


class Indicator(Section, frozen=True):
    pin: Pin
    on: Level = "high"


class Lamp(Section, frozen=True):
    pin: Pin
    on: Level = "high"
    seconds: Annotated[float, Meta(ge=6, le=600)] = 10.0  # long enough to learn the lit scene


class Speaker(Section, frozen=True):
    device: Annotated[str, Meta(pattern=r"^[^\x00]+$", description="ALSA's name")] = "default"
    sound: PathText | None = None  # a WAV file, in place of the chime


class Rule(Section, frozen=True):
    hours: list[str] | None = None
    starts: Moment | None = None
    expires: Moment | None = None


class Group(Rule, frozen=True):
    members: list[str] = field(default_factory=list)


class Access(Section, frozen=True):
    timezone: str | None = None
    hours: list[str] = field(default_factory=lambda: ["always"])
    revoked: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)

    @property
    def zone(self) -> ZoneInfo | None:
        """None is the system's."""
        return None if self.timezone is None else ZoneInfo(self.timezone)


class Log(Section, frozen=True):
    path: PathText | None = None
    days: Annotated[int, Meta(ge=1, le=3650)] = 90
    max_events: Annotated[int, Meta(ge=100, le=10_000_000)] = 100_000
    snapshots: bool = False


class Mqtt(Section, frozen=True):
    host: Annotated[str, Meta(min_length=1, max_length=253)]
    door: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,64}$(?!\n)")]
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    tls: bool = True
    ca_file: PathText | None = None
    username: str | None = None
    password: str | None = None
    remote_unlock: bool = False
    snapshots: bool = False
    discovery_prefix: Annotated[str, Meta(pattern=r"^[\w-]+(/[\w-]+)*$(?!\n)")] = "homeassistant"


class Reader(Section, frozen=True):
    kind: Literal["keypad", "cards", "osdp"]
    device: PathText
    key: Annotated[str, Meta(pattern=r"^[0-9A-Fa-f]{32}$(?!\n)")] | None = (
        None  # OSDP's, as the rest
    )
    address: Annotated[int, Meta(ge=0, le=126)] = 0
    baud: Literal[9600, 19200, 38400, 57600, 115200, 230400] = 9600
    works_when_open: bool = False  # its keys count while its tamper alarm stands
    way_out: bool = False  # it is on the inside, and a grant at it means that the person left
    bell_key: BellKey = "\a"


class Modes(Section, frozen=True):
    """The hours in which each pair is needed. Outside them, any one credential will do."""

    face_and_pin: list[str] = field(default_factory=list)
    face_and_card: list[str] = field(default_factory=list)
    card_and_pin: list[str] = field(default_factory=list)
    infrared_with_pin: bool = True
    infrared_face: bool | None = None  # unset is false, unless the door's console allows it

    @property
    def hours(self) -> dict[Mode, list[str]]:
        return {mode: getattr(self, mode) for mode in get_args(Mode)}


class Console(Section, frozen=True):
    remote_unlock: bool = False


class Settings(Section, frozen=True):
    version: Literal[1] = 1
    camera: Camera = Camera()
    recognition: Recognition = Recognition()
    lock: Lock | None = None
    exit_button: ExitButton | None = None
    contact: Contact | None = None
    fire: Fire | None = None
    doorbell: Doorbell | None = None
    indicator: Indicator | None = None
    lamp: Lamp | None = None
    speaker: Speaker | None = None
    access: Access = field(default_factory=Access)
    groups: dict[str, Group] = field(default_factory=dict)
    people: dict[str, Rule] = field(default_factory=dict)
    log: Log = Log()
    mqtt: Mqtt | None = None
    console: Console = Console()
    readers: Annotated[dict[str, Reader], Meta(max_length=8)] = field(default_factory=dict)
    modes: Modes = field(default_factory=Modes)

    @property
    def reads(self) -> tuple[Literal["pin", "card"], ...]:
        """What someone outside can show."""
        kinds = {reader.kind for reader in self.readers.values() if not reader.way_out}
        able: dict[Literal["pin", "card"], str] = {"pin": "keypad", "card": "cards"}
        return tuple(key for key, kind in able.items() if kinds & {kind, "osdp"})

    @property
    def takes_snapshots(self) -> bool:
        return self.log.snapshots or bool(self.mqtt and self.mqtt.snapshots)

    @property
    def pins(self) -> dict[str, int]:
        parts = ("lock", "exit_button", "contact", "fire", "doorbell", "indicator", "lamp")
        return {name: part.pin for name in parts if (part := getattr(self, name))}

    @property
    def wiring(self) -> Self:
        """All but who gets in."""
        return replace(self, access=Access(self.access.timezone, hours=[]), groups={}, people={})

    @property
    def needs_live_face(self) -> bool:
        return self.lock is not None and self.recognition.require_spoof_check

    @property
    def checks(self) -> DoorChecks:
        return DoorChecks(
            checks_pictures=self.recognition.require_spoof_check,
            needs_turn=self.recognition.needs_turn,
            infrared_face=bool(self.modes.infrared_face),
            has_lock=self.lock is not None,
            sets_near=self.recognition.near is not None,
        )
