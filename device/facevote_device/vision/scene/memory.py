"""A scene's life: learnt, followed through light and change, lost, and adopted anew."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from facevote.media.pictures import Array
from facevote_access.events import Event
from facevote_access.view import Light
from facevote_device.vision.light import BLIND
from facevote_device.vision.scene.motion import farthest_move, find_nudge, nudged
from facevote_device.vision.scene.texture import is_plain, likeness
from facevote_device.vision.scene.versions import Version, Versions

# Shares of a scene's marks that a view shows.
KNOWN, STEADY, SAME = 0.25, 0.5, 0.9
LEARN_FOR = 2.0  # seconds of a steady, empty view
SETTLE = 20.0  # seconds between two sightings that make a change part of the scene
UNKNOWN_AFTER = 3.0  # seconds
KEEP_EVERY = 600.0  # seconds between writes of a scene that only drifts
CROWDED = 0.1  # of a view that faces take up; it is then no empty scene to adopt
NUDGE = 0.1  # of the view's width, at most
UNKNOWN = (
    "the camera's view is not the scene that it knows: if it was moved, run facevote aim --adopt"
)


class Empty(NamedTuple):
    """A view with nobody near."""

    grey: Array
    light: Light
    time: float
    unlearnt: Array | None = None  # a mask of where faces are, far off or outside the zone


class Scene:
    def __init__(self, versions: Versions, keep: Callable[[Versions], None]) -> None:
        self.versions, self._keep = versions, keep
        self.is_lost = self.is_adopting = False
        self._gathered: list[Empty] = []
        self._pending: Empty | None = None
        self._strange_since: float | None = None
        self._nudge: Array | None = None
        self._may_nudge = True
        self._changed_at: float | None = None  # of the oldest change that is not kept

    @property
    def is_settled(self) -> bool:
        is_learning = self.is_adopting or self._gathered or not self.versions
        return not is_learning and self._nudge is None

    @property
    def is_in_view(self) -> bool:
        """Whether the last view that was observed is the known one."""
        return bool(self.versions) and self._strange_since is None

    @property
    def is_plain(self) -> bool:
        """Whether it can vouch for no face, in any light."""
        return bool(self._lit) and all(each.is_plain for each in self._lit)

    @property
    def is_mostly_plain(self) -> bool:
        """Whether it may fail to vouch for a face, in some light."""
        return any(each.is_mostly_plain for each in self._lit)

    @property
    def _lit(self) -> list[Version]:
        """At dusk any view may look plain, so that version speaks only if there is no other."""
        lit = [each for light, each in self.versions.items() if light != "dusk"]
        return lit or list(self.versions.values())

    @property
    def is_provisional(self) -> bool:
        """A dim, blank view may be a dark wall, or a scene that daylight has yet to show."""
        return list(self.versions) == ["dusk"] and self.is_plain

    def pictures(self, light: Light) -> list[Array]:
        """The likeliest first. A visitor can tip a view from one kind of light to another."""
        others = [each.latest for name, each in self.versions.items() if name != light]
        if (own := self.versions.get(light)) is None:
            return others
        if own.first is own.latest:
            return [own.latest, *others]
        return [own.latest, own.first, *others]

    def adopt(self) -> None:
        """The owner says that the next steady, empty view is the door's."""
        self.is_adopting, self._gathered = True, []

    def stop_adopting(self) -> None:
        """Keep the scene as it was, since no fit view came in time."""
        self.is_adopting, self._gathered = False, []

    def interrupt(self) -> None:
        """Someone is near."""
        self._gathered, self._nudge, self._strange_since = [], None, None

    def distrust(self) -> None:
        """The view was covered, or showed a picture. What follows may be one too."""
        self._may_nudge = False

    def begin_with(self, view: Empty) -> None:
        """A replay cannot wait for seconds that it may not have."""
        picture = _without_faces(view, None)
        self.versions[view.light], self._gathered = Version(picture, picture), [view]

    def observe(self, view: Empty) -> list[Event]:
        shows_more = self.is_provisional and not is_plain(view.grey)
        if self.is_adopting or not self.versions or shows_more:
            if self.is_adopting and view.unlearnt is not None and view.unlearnt.mean() > CROWDED:
                self._gathered = []
            # A dark, blank view says nothing of what daylight will show.
            elif not (view.grey.mean() < BLIND and is_plain(view.grey)):
                self._gather(view)
            return self._found() if self.versions and not self.is_adopting else []
        if self._recognise(view):
            if view.light not in self.versions or self._gathered:
                self._gather(view)
            else:
                self._follow(view)
            return self._found()
        self._gathered, self._pending = [], None
        if view.light == "dusk":  # too dark to say
            return []
        self._strange_since = view.time if self._strange_since is None else self._strange_since
        if self.is_lost or view.time - self._strange_since < UNKNOWN_AFTER:
            return []
        self.is_lost = True
        return [Event("fault", "scene-unknown", UNKNOWN)]

    def _found(self) -> list[Event]:
        was_lost, self.is_lost, self._strange_since = self.is_lost, False, None
        return [Event("recovered", "scene-unknown", "the scene is known again")] if was_lost else []

    def _recognise(self, view: Empty) -> bool:
        own = self.pictures(view.light)
        if own[0].shape != view.grey.shape:
            return False
        if (share := likeness(own[0], view.grey)) < SAME and self._follow_nudge(
            own[0], view, share
        ):
            return self._nudge is None
        self._nudge = None
        is_known = share >= KNOWN or any(likeness(x, view.grey) >= KNOWN for x in own[1:])
        is_known = is_known or (is_plain(own[0]) and is_plain(view.grey))
        self._may_nudge = is_known
        return is_known

    def _follow_nudge(self, picture: Array, view: Empty, share: float) -> bool:
        """Whether the camera seems to have been knocked. Seen twice alike, that is taken up."""
        matrix = find_nudge(picture, view.grey, NUDGE) if self._may_nudge else None
        if matrix is None or farthest_move(matrix, picture) < 1.5:
            return False
        if likeness(nudged(picture, matrix), view.grey) < max(STEADY, share + 0.1):
            return False
        earlier, self._nudge = self._nudge, matrix
        if earlier is not None and farthest_move(matrix - earlier + np.eye(2, 3), picture) < 1.5:
            for each in self.versions.values():
                each.first, each.latest = nudged(each.first, matrix), nudged(each.latest, matrix)
            self._nudge, self._pending, self._gathered = None, None, []
            self._store()
        return True

    def _gather(self, view: Empty) -> None:
        if self._gathered and not _is_steady(self._gathered[0], view):
            self._gathered = []
            if view.light in self.versions and not self.is_adopting:
                return
        self._gathered.append(view)
        if view.time - self._gathered[0].time < LEARN_FOR:
            return
        views, self._gathered = self._gathered, []
        mean = np.mean([_without_faces(each, None) for each in views], 0, np.float32)
        picture = np.asarray(mean.round(), np.uint8)
        # A new kind of light, such as infrared, adds to the scene. A new view replaces it.
        is_other = view.light in self.versions or self._has_another_shape(picture)
        is_replaced = self.is_provisional and not is_plain(picture)
        if is_replaced or (self.is_adopting and (is_other or is_plain(picture))):
            self.versions.clear()
        elif self.is_adopting:
            # A wall of one colour passes for infrared, and must not outlive the view that it was.
            self.versions = {light: x for light, x in self.versions.items() if not x.is_plain}
        self.versions[view.light], self.is_adopting = Version(picture, picture), False
        self._pending, self._may_nudge = None, True
        self._store()

    def _has_another_shape(self, picture: Array) -> bool:
        return any(each.first.shape != picture.shape for each in self.versions.values())

    def _follow(self, view: Empty) -> None:
        """Each pixel takes the middle of three values, so a change must be seen twice."""
        pending, version = self._pending, self.versions[view.light]
        if pending and pending.light == view.light and view.time - pending.time < SETTLE:
            return
        self._pending = view
        if not pending or pending.light != view.light or likeness(version.first, view.grey) < KNOWN:
            return
        old, (a, b) = version.latest, (_without_faces(x, version.latest) for x in (pending, view))
        version.latest = np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), old))
        if self._changed_at is None and likeness(version.latest, old) < SAME:
            self._changed_at = view.time
        if self._changed_at is not None and view.time - self._changed_at >= KEEP_EVERY:
            self._store()

    def close(self) -> None:
        if self._changed_at is not None:
            self._store()

    def _store(self) -> None:
        self._changed_at = None
        self._keep({light: Version(x.first, x.latest) for light, x in self.versions.items()})


def _is_steady(first: Empty, view: Empty) -> bool:
    if first.light != view.light or first.grey.shape != view.grey.shape:
        return False
    return likeness(first.grey, view.grey) >= STEADY or (
        is_plain(first.grey) and is_plain(view.grey)
    )


def _without_faces(view: Empty, known: Array | None) -> Array:
    """Where a face is, what was known stays; or failing that, a blur with no features."""
    if view.unlearnt is None:
        return view.grey
    if known is None:
        tiny = cv2.resize(view.grey, (8, 6), interpolation=cv2.INTER_AREA)
        known = cv2.resize(tiny, view.grey.shape[::-1])
    return np.where(view.unlearnt, known, view.grey)
