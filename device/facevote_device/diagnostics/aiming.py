"""Getting a camera's view, from the door that holds the camera or else directly."""

import time
from contextlib import closing, suppress
from typing import NamedTuple

from facevote.faces import haar
from facevote.faces.alignment import Finder
from facevote.recognizer import Recognizer
from facevote_access.view import View
from facevote_device.app.door import feed_of
from facevote_device.app.scene_file import store_scene, stored_scene
from facevote_device.app.view_requests import ADOPTING, ask
from facevote_device.diagnostics.camera_rate import frame_rate
from facevote_device.diagnostics.turn_trial import TurnTrial
from facevote_device.hardware.cameras.captures import OPEN_TIMEOUT
from facevote_device.hardware.cameras.sources import open_source
from facevote_device.settings.address import is_live
from facevote_device.settings.schema import Settings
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
    """The model's own; before there is a model, the classic one."""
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
    """Nothing is stored unless the view is adopted."""
    is_file = not is_live(str(settings.camera.with_source(source).source))
    if adopt and is_file and source and ask(state, adopt=False):
        raise FacevoteError("a door is running, and adopts only its own view: leave out --source")
    if view := ask(state, adopt) if source is None or adopt else None:
        return Survey(_try_at_door(state, view, trial) if trial else view, is_through_door=True)
    kept: list[Versions] = []
    scene, times = Scene(_known(state), kept.append), []
    was_known = bool(scene.versions)
    if adopt:
        scene.adopt()
    tracker = Tracker(eye_finder(recognizer)[0], settings.recognition)
    monitor = ViewMonitor(tracker, scene, Lamp(lambda _: None), lambda _: None, 0, is_replay=False)
    deadline = time.monotonic() + PATIENCE + ADOPTING * adopt
    tried_at = float("-inf")
    with closing(open_source(settings.camera.with_source(source))) as camera:
        for frame in camera:
            if frame:
                times.append(frame.time)
                monitor.step(frame, frame.time, [], feed_of(camera))
                if trial and frame.time - tried_at >= TRIAL_EVERY and (view := describe(monitor)):
                    tried_at = frame.time
                    trial.see(view, frame.time)
            elif camera.problem and not times:
                break
            if trial and not (trial.has_passed if is_file else trial.is_over(time.monotonic())):
                continue  # a file is judged on its best turn, however late that comes
            if is_file and not (adopt or tracker.tracks):
                continue  # until its visitor comes
            seconds = ADOPTING if scene.is_adopting else SECONDS
            if time.monotonic() > deadline or (times and times[-1] - times[0] >= seconds):
                break
        if not (view := describe(monitor)):
            trouble = times and monitor.health.trouble and in_words(monitor.health.trouble)
            raise FacevoteError(trouble or camera.problem or f"no frame came in {PATIENCE:.0f} s")
    if adopt and not scene.is_adopting:
        store_scene(state, kept[-1])
        view.is_adopted = True
    elif not was_known:
        view.scene = "not learnt"
    if trial:
        trial.see(view, times[-1])
        view = trial.at_its_best(view)
    view.fps = frame_rate(times)
    return Survey(view, is_through_door=False)


def _try_at_door(state: DoorState, view: View, trial: TurnTrial) -> View:
    """Each question makes the door measure turns for a few seconds more."""
    trial.see(view, time.monotonic())
    while not trial.is_over(time.monotonic()) and (later := ask(state, adopt=False)):
        view = later
        trial.see(view, time.monotonic())
    return trial.at_its_best(view)


def _known(state: DoorState) -> Versions:
    try:
        return stored_scene(state)
    except FacevoteError:  # the door learns a damaged one again, too
        return {}
