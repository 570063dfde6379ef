"""Getting a camera's view, from the door that holds the camera or else directly."""

import time
from contextlib import closing, suppress
from typing import NamedTuple

from msgspec.structs import replace

from facevote.faces import haar
from facevote.faces.alignment import Finder
from facevote.recognizer import Recognizer
from facevote_access.view import View
from facevote_device.app.camera import feed_of
from facevote_device.app.live_view import ADOPTING
from facevote_device.app.scene_file import store_scene, stored_scene
from facevote_device.app.view_requests import ask
from facevote_device.diagnostics.camera_rate import frame_rate
from facevote_device.diagnostics.turn_trial import TurnTrial
from facevote_device.hardware.cameras.captures import OPEN_TIMEOUT
from facevote_device.hardware.cameras.sources import Source, open_source
from facevote_device.settings.address import is_live
from facevote_device.settings.schema import Camera, Settings
from facevote_device.state.folder import DoorState
from facevote_device.state.revision import ConsoleRules
from facevote_device.vision.health import in_words
from facevote_device.vision.light import Lamp
from facevote_device.vision.scene.memory import UNKNOWN_AFTER, Scene
from facevote_device.vision.scene.versions import Versions
from facevote_device.vision.tracking import Tracker
from facevote_device.vision.view import describe
from facevote_device.vision.view_monitor import ViewMonitor
from facevote_models.errors import FacevoteError
from facevote_models.schema import Alignment

SECONDS, PATIENCE = UNKNOWN_AFTER + 0.7, OPEN_TIMEOUT + 5
TRIAL_EVERY = 0.25  # seconds between the views that a trial of the turn gets


class Survey(NamedTuple):
    view: View
    is_through_door: bool


def eye_finder(recognizer: Recognizer | None) -> tuple[Finder, Alignment]:
    """Return the model's own finder or, before there is a model, the classic one."""
    if recognizer:
        return recognizer.finder, recognizer.metadata.alignment
    return haar.HaarFinder(haar.EYE_REGRESSION.read_bytes()), haar.ALIGNMENT


def settings_in_force(state: DoorState) -> Settings:
    """Return the door's settings, with the zone and the like that its console has given it."""
    site = ConsoleRules(state)
    with suppress(FacevoteError):  # aiming must work while the rules are in doubt
        site.recall()
    return site.amend(state.wiring())


def survey(
    state: DoorState,
    settings: Settings,
    source: str | None,
    recognizer: Recognizer | None,
    adopt: bool = False,
    trial: TurnTrial | None = None,
) -> Survey:
    """Get the view, and try a turn if there is a `trial`. Only an adopted view is stored."""
    camera = settings.camera.with_source(source)
    is_file = not is_live(str(camera.source))
    if adopt and is_file and source and ask(state, adopt=False):
        raise FacevoteError("a door is running, and adopts only its own view: leave out --source")
    view = ask(state, adopt) if source is None or adopt else None
    if view:
        return Survey(_try_at_door(state, view, trial) if trial else view, is_through_door=True)
    tracker = Tracker(eye_finder(recognizer)[0], settings.recognition)
    return Survey(_survey_directly(state, camera, tracker, adopt, trial), is_through_door=False)


def _survey_directly(
    state: DoorState, camera: Camera, tracker: Tracker, adopt: bool, trial: TurnTrial | None
) -> View:
    kept: list[Versions] = []
    scene = Scene(_known(state), kept.append)
    was_known = bool(scene.versions)
    if adopt:
        scene.adopt()
    monitor = ViewMonitor(tracker, scene, Lamp(lambda _: None), lambda _: None, 0, is_replay=False)
    with closing(open_source(camera)) as source:
        times = _watch(source, monitor, adopt, trial)
        view = describe(monitor)
        if view is None:
            if times and monitor.health.trouble:
                raise FacevoteError(in_words(monitor.health.trouble))
            raise FacevoteError(source.problem or f"no frame came in {PATIENCE:.0f} s")
    if adopt and not scene.is_adopting:
        store_scene(state, kept[-1])
        view = replace(view, is_adopted=True)
    elif not was_known:
        view = replace(view, scene="not learnt")
    if trial:
        trial.see(view, times[-1])
        view = trial.at_its_best(view)
    return replace(view, fps=frame_rate(times))


def _watch(
    source: Source, monitor: ViewMonitor, adopt: bool, trial: TurnTrial | None
) -> list[float]:
    """Show frames to the monitor until it has seen enough, and return their times."""
    times: list[float] = []
    deadline = time.monotonic() + PATIENCE + (ADOPTING if adopt else 0)
    tried_at = float("-inf")
    for frame in source:
        if frame:
            times.append(frame.time)
            monitor.step(frame, frame.time, [], feed_of(source))
            if trial and frame.time - tried_at >= TRIAL_EVERY and (view := describe(monitor)):
                tried_at = frame.time
                trial.see(view, frame.time)
        elif source.problem and not times:
            break
        if trial and not _is_over(trial, source):
            continue
        if source.is_replay and not (adopt or monitor.tracker.tracks):
            continue  # until its visitor comes
        seconds = ADOPTING if monitor.scene.is_adopting else SECONDS
        if time.monotonic() > deadline or (times and times[-1] - times[0] >= seconds):
            break
    return times


def _is_over(trial: TurnTrial, source: Source) -> bool:
    """A file is judged on its best turn, however late that comes."""
    return trial.has_passed if source.is_replay else trial.is_over(time.monotonic())


def _try_at_door(state: DoorState, view: View, trial: TurnTrial) -> View:
    """Follow a turn through the running door. Each request makes it measure turns for a while."""
    trial.see(view, time.monotonic())
    while not trial.is_over(time.monotonic()):
        time.sleep(TRIAL_EVERY)
        later = ask(state, adopt=False)
        if later is None:
            break
        view = later
        trial.see(view, time.monotonic())
    return trial.at_its_best(view)


def _known(state: DoorState) -> Versions:
    try:
        return stored_scene(state)
    except FacevoteError:  # the door learns a damaged one again, too
        return {}
