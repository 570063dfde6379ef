"""Why a door can admit no face just now, and what its owner should change."""

from facevote.faces.alignment import Detection
from facevote_access.events import Code, Report
from facevote_access.view import FEWEST_FPS, TURN_FPS, Light
from facevote_device.rules.rulebook import Setup
from facevote_device.settings.address import PI_CAMERA
from facevote_device.vision import health
from facevote_device.vision.health import Feed, in_words
from facevote_device.vision.light import BLIND, light_before_a_wall
from facevote_device.vision.prepared_frame import PreparedFrame
from facevote_device.vision.rate import FrameRate
from facevote_device.vision.scene.memory import UNKNOWN, Scene
from facevote_device.vision.scene.wall import Wall
from facevote_device.vision.standing import Fault, StandingFaults

LOST = Fault(health.LOST, "camera lost")
FROZEN = Fault(health.FROZEN, "camera frozen", advice="restart the camera")
BLACK = Fault(health.BLACK, "camera black", advice="uncover the lens, or add light")
BEHIND = Fault("camera-behind", "the picture is up to date again", begins_after=2, ends_after=15)
SLOW = Fault("camera-slow", "there are enough frames again", begins_after=15, ends_after=15)
TOO_SLOW = Fault("too-slow", "no frame has been dropped for a while", ends_after=60)
NO_SCENE = Fault("scene-unknown", "the scene is known again")
NO_COLOUR = Fault("no-colour", "the lack of colour is over", begins_after=30, ends_after=10)
TOO_DARK = Fault("too-dark", "the lack of light is over", begins_after=30, ends_after=10)

LEARNT_WITHIN = 60.0  # seconds of picture; a steady, empty view takes two
SAME_LIGHT = 0.2  # the share by which a view's brightness may change in one kind of light

NO_PICTURE = "no picture comes; check the camera's cable, power and address"
LATE = (
    "its frames come too late to be used; choose the camera's sub-stream, or a smaller picture, "
    "frame rate or bit rate, and check the network and this machine's load"
)
FEW_FRAMES = f"under {TURN_FPS} frames a second, which is too few to follow a turn of the head"
SLOW_CAMERA = f"the camera sends {FEW_FRAMES}; raise its frame rate, or add light"
SLOW_MACHINE = (
    f"this machine gets through {FEW_FRAMES}; ask the camera for a smaller picture, "
    "and check the machine's load, power supply and cooling"
)
OVERDUE = "recognition is too slow: a frame was dropped; ask the camera for a smaller picture"
UNLEARNT = "the door has yet to learn its scene"
WIDENED = "an upgrade may have widened the Pi camera's view"
COLOURLESS = (
    "the view has no colour, as under infrared, so no face opens the door by itself: "
    "add light or a lamp, or allow modes.infrared_face"
)
A_PATTERN = "a pattern behind the visitor's head would mend that for good"
DISTRUSTED = f"so for one to ten minutes no face counts before this plain wall; {A_PATTERN}"
NO_TURN = f"the view is a plain wall, before which no face counts without require_turn; {A_PATTERN}"
UNLIT = "the view is too dark to find a face: add light or a lamp"


class ViewFaults:
    """One more fault is a `Fault` above, and a call of `standing.note` for every frame."""

    def __init__(self, report: Report) -> None:
        self.standing = StandingFaults(report)
        self._setup: Setup | None = None  # with none, only the camera's own faults are raised
        self._empty_light: Light | None = None  # when nobody was last near
        self._empty_brightness = 0.0
        self._grey_wall_brightness: float | None = None
        self._is_occupied = self._was_face_grey = False
        self._learning_since: float | None = None

    def use(self, setup: Setup) -> None:
        self._setup = setup

    def saw_empty(self, prepared: PreparedFrame, light: Light) -> None:
        self._empty_light, self._empty_brightness = light, float(prepared.small.mean())
        self._is_occupied = False

    def saw_face(self, prepared: PreparedFrame, face: Detection) -> None:
        """A grey wall by day looks like infrared, until a face shows its colour before it."""
        self._is_occupied = True
        if self._empty_light == "infrared" and not self._is_grey_wall():
            self._was_face_grey = prepared.is_colourless(face)
            if not self._was_face_grey:
                self._grey_wall_brightness = self._empty_brightness

    def saw_late_verdict(self, now: float) -> None:
        self.standing.note(TOO_SLOW, OVERDUE, now)

    def check_camera(self, fault: Code | None, feed: Feed, now: float) -> None:
        lost = in_words(LOST.code, feed.problem or NO_PICTURE)
        self.standing.note(LOST, lost if fault == LOST.code else None, now)
        for each in (FROZEN, BLACK):
            self.standing.note(each, in_words(each.code) if fault == each.code else None, now)
        self.standing.note(BEHIND, in_words(BEHIND.code, LATE) if feed.is_behind else None, now)
        self.standing.note(TOO_SLOW, None, now)
        if fault:
            self._learning_since = None

    def check_view(
        self, scene: Scene | None, wall: Wall | None, rate: FrameRate, now: float
    ) -> None:
        """Call this while the camera works. `scene` is None if faces are decided without one."""
        if setup := self._setup:
            self.standing.note(SLOW, self._why_slow(setup, rate), now)
            no_scene = self._why_no_scene(setup, scene, now) or _why_no_wall(setup, scene, wall)
            self.standing.note(NO_SCENE, no_scene, now)
            self.standing.note(NO_COLOUR, self._why_no_colour(setup, scene), now)
            self.standing.note(TOO_DARK, self._why_too_dark(setup), now)

    def _why_slow(self, setup: Setup, rate: FrameRate) -> str | None:
        if not setup.settings.recognition.needs_turn or (rate.seen or FEWEST_FPS) >= FEWEST_FPS:
            return None
        is_sent_enough = rate.sent is not None and rate.sent >= FEWEST_FPS
        return in_words(SLOW.code, SLOW_MACHINE if is_sent_enough else SLOW_CAMERA)

    def _why_no_scene(self, setup: Setup, scene: Scene | None, now: float) -> str | None:
        if scene is None or not setup.settings.recognition.require_spoof_check:
            return None
        if scene.is_lost:
            return f"{UNKNOWN}; {WIDENED}" if setup.settings.camera.source == PI_CAMERA else UNKNOWN
        if self._learning_since is None:
            self._learning_since = now
        # A short fault of the camera starts the wait again, but does not end this one.
        is_due = NO_SCENE.code in self.standing.words or now - self._learning_since >= LEARNT_WITHIN
        if scene.versions or not is_due:
            return None
        if self._is_occupied:
            return f"{UNLEARNT}: a face is always in view; step aside, or take down its picture"
        if self._empty_light == "dusk":
            return f"{UNLEARNT}: the view is too dark; add light"
        return f"{UNLEARNT}: the view keeps changing; fix the camera firmly, and keep it clear"

    def _why_no_colour(self, setup: Setup, scene: Scene | None) -> str | None:
        if not self._goes_by_own_light(setup) or setup.rules.infrared_face:
            return None
        has_network = setup.recognizer.metadata.spoof_check is not None
        return COLOURLESS if has_network and self._is_infrared(scene) else None

    def _why_too_dark(self, setup: Setup) -> str | None:
        is_dark = self._empty_light == "dusk" and self._empty_brightness < BLIND
        return UNLIT if is_dark and self._goes_by_own_light(setup) else None

    def _goes_by_own_light(self, setup: Setup) -> bool:
        """Whether faces are checked for pictures, in whatever light there happens to be."""
        return setup.settings.recognition.require_spoof_check and setup.settings.lamp is None

    def _is_infrared(self, scene: Scene | None) -> bool:
        light = self._empty_light
        if light and scene and scene.is_plain:
            light = light_before_a_wall(light, self._was_face_grey)
        return light == "infrared" and not self._is_grey_wall()

    def _is_grey_wall(self) -> bool:
        """Whether a face has shown its colour before the empty view, at this brightness."""
        wall = self._grey_wall_brightness
        return wall is not None and abs(self._empty_brightness - wall) < SAME_LIGHT * wall


def _why_no_wall(setup: Setup, scene: Scene | None, wall: Wall | None) -> str | None:
    if not (scene and scene.is_plain and setup.settings.recognition.require_spoof_check):
        return None
    if wall is None:
        return NO_TURN
    return wall.distrust and f"{wall.distrust}, {DISTRUSTED}"
