"""The parts that only a live door has: its broker, its readers and its speaker."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

from facevote_access.events import Code
from facevote_device.app.core import Core
from facevote_device.app.faults import public_faults
from facevote_device.app.wiring import Slot
from facevote_device.hardware.readers.reader import RunningReader
from facevote_device.integrations.listeners import CLOSING_WAIT
from facevote_device.integrations.speaker import RunningSpeaker
from facevote_device.settings.schema import Mqtt, Settings, Speaker


class BridgeSettings(NamedTuple):
    mqtt: Mqtt
    has_contact: bool


class Peripherals:
    """A `Part`. Any thread may ask for the faults."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._bridge = Slot(_bridge_settings, self._open_bridge)
        self._speaker = Slot(lambda settings: settings.speaker, self._open_speaker)
        self._readers: dict[str, RunningReader] = {}

    @property
    def reader_faults(self) -> list[str]:
        faults = (reader.fault for reader in self._readers.values())
        return [fault for fault in faults if fault]

    @property
    def tamper_alarms(self) -> list[str]:
        alarms = (reader.condition.tamper for reader in self._readers.values())
        return [alarm for alarm in alarms if alarm]

    @property
    def speaker_fault(self) -> str | None:
        speaker = self._speaker.held
        return speaker.fault if speaker else None

    def change(self, settings: Settings) -> None:
        self._bridge.change(settings)
        self._change_readers(settings)
        self._speaker.change(settings)

    def close(self) -> None:
        with closing(self._bridge), closing(self._speaker):
            self._change_readers(Settings())

    def _change_readers(self, settings: Settings) -> None:
        readers, leaving = {}, []
        for name, reader in self._readers.items():
            if settings.readers.get(name) == reader.settings:
                readers[name] = reader
            else:
                reader.stop()
                leaving.append(reader)
        for reader in leaving:
            reader.close()  # first, since another name may now have its device
        for name, wanted in settings.readers.items():
            if name not in readers:
                readers[name] = RunningReader(name, wanted, self._core.gate)
                readers[name].start()
        self._readers = readers

    @contextmanager
    def _open_bridge(self, wanted: BridgeSettings) -> Iterator[None]:
        from facevote_device.integrations.mqtt import Bridge  # paho is slow to import

        core = self._core
        bridge = Bridge(wanted.mqtt, wanted.has_contact, core.gate, self._faults, core.clock)
        with ExitStack() as opened:
            opened.callback(bridge.close)
            opened.enter_context(core.reporter.listeners.delivering_to(bridge, CLOSING_WAIT))
            bridge.start()
            yield

    @contextmanager
    def _open_speaker(self, settings: Speaker) -> Iterator[RunningSpeaker]:
        reporter = self._core.reporter
        speaker = RunningSpeaker(settings, reporter.report)
        with closing(speaker), reporter.listeners.delivering_to(speaker, CLOSING_WAIT):
            speaker.start()
            yield speaker

    def _faults(self) -> dict[Code, str]:
        faults = public_faults(self._core, bool(self.reader_faults), bool(self.speaker_fault))
        if self.tamper_alarms:
            return {"tamper": "a reader has been opened, or taken off its wall", **faults}
        return faults


def _bridge_settings(settings: Settings) -> BridgeSettings | None:
    if settings.mqtt is None:
        return None
    return BridgeSettings(settings.mqtt, has_contact=settings.contact is not None)
