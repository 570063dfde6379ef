"""A live door's scene, to and from its state."""

from concurrent.futures import ThreadPoolExecutor

from facevote_access.events import Event, Report
from facevote_device.state.folder import DoorState
from facevote_device.vision.scene.memory import Scene
from facevote_device.vision.scene.versions import Versions, pack, unpack
from facevote_models.errors import FacevoteError

FILE = "scene"


def stored_scene(state: DoorState) -> Versions:
    data = state.read(FILE)
    return {} if data is None else unpack(data)


def store_scene(state: DoorState, versions: Versions) -> None:
    state.write(FILE, pack(versions))


class SceneFile:
    """The stored scene. It is written on a thread of its own, so a slow disk costs no frame."""

    def __init__(self, state: DoorState, report: Report) -> None:
        self._state, self._report, self._writer = state, report, ThreadPoolExecutor(1, "scene")
        try:
            versions = stored_scene(state)
        except FacevoteError as error:
            versions = {}
            report(Event("fault", "state", f"{error}; it is learnt again"))
        self.scene = Scene(versions, self._keep)

    def close(self) -> None:
        self.scene.close()
        self._writer.shutdown()

    def _keep(self, versions: Versions) -> None:
        self._writer.submit(self._write, versions)

    def _write(self, versions: Versions) -> None:
        try:
            store_scene(self._state, versions)
        except (OSError, FacevoteError) as error:
            self._report(Event("fault", "state", f"cannot remember the scene: {error}"))
