"""What someone who aims a camera is shown."""

from itertools import cycle, islice

import numpy as np

from doors import frames_of
from facevote.media.pictures import read_picture
from facevote.media.videos import Frame
from facevote_access.advice import advise
from facevote_device.diagnostics.aiming import eye_finder
from facevote_device.settings.schema import Settings
from facevote_device.vision.light import Lamp
from facevote_device.vision.scene.memory import Scene
from facevote_device.vision.tracking import Tracker
from facevote_device.vision.view import describe
from facevote_device.vision.view_monitor import ViewMonitor


def test_the_picture_from_before_a_camera_went_black_is_not_judged():
    tracker, ignore = Tracker(eye_finder(None)[0], Settings().recognition), lambda _: None
    monitor = ViewMonitor(tracker, Scene({}, ignore), Lamp(ignore), ignore, 0, is_replay=False)
    lit = list(frames_of((4,)))
    for number, pixels in enumerate([*islice(cycle(lit), 20), *[np.zeros_like(lit[0])] * 100]):
        monitor.step(Frame(pixels, number / 2), number / 2, [])
    view = describe(monitor)
    assert view.fault and [each.status for each in advise(view, Settings().checks)] == ["fail"]
    assert read_picture(view.picture).pixels.mean() < lit[0].mean() / 2
