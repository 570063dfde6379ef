"""An OSDP reader on a serial port. Nothing is taken from it outside the secure channel."""

import time

from osdp import Capability, StatusReportType, commands, events

from facevote_access.signs import Shown
from facevote_device.hardware.readers import wiegand
from facevote_device.hardware.readers.condition import ITSELF, Condition
from facevote_device.hardware.readers.osdp_panel import CONNECTS_WITHIN, NoAnswer, Panel
from facevote_device.hardware.readers.osdp_signs import ReaderSigns
from facevote_device.hardware.readers.readings import Card, Keys, Reading
from facevote_device.settings.schema import Reader
from facevote_models.errors import FacevoteError

KEYS = str.maketrans("\r\x7f", "#*")  # as the standard codes them
DRAINED_AFTER = 6  # answers in a row with no key; the first three may be to commands, not polls
NOT_CONNECTED = 1  # of an attached reader; 0 is well, and 2 is opened
TRIES = 3


class OsdpReader:
    def __init__(self, settings: Reader, condition: Condition) -> None:
        self._panel, self._condition = Panel(settings), condition
        try:
            self._signs = ReaderSigns(has_display=self._panel.count_of(Capability.TextOutput) > 0)
            self._ask_for_status()
            self._drain()
        except BaseException:
            self.close()
            raise

    def read(self) -> list[Reading]:
        readings: list[Reading] = []
        for event in self._panel.exchange():
            if isinstance(event, events.KeyPress):
                readings.append(Keys(event.data.decode("latin-1").translate(KEYS)))
            elif isinstance(event, events.CardRead) and event.bits is None:
                readings.append(Card(event.data.decode("latin-1")))
            elif isinstance(event, events.CardRead) and event.bits:
                readings.append(wiegand.decode(event.data, event.bits))
            elif isinstance(event, events.Status):
                self._note_status(event)
        return readings

    def show(self, shown: Shown | None) -> None:
        for command in self._signs.change_to(shown):
            self._panel.send(command)

    def close(self) -> None:
        self._panel.close()

    def _ask_for_status(self) -> None:
        """A reader tells only of changes, and it may have been opened before this session."""
        self._panel.send(commands.Status(type=StatusReportType.Local))
        if self._panel.count_of(Capability.Readers):
            self._panel.send(commands.Status(type=StatusReportType.Reader))

    def _drain(self) -> None:
        """Drop what the reader kept while nobody listened. That must not open the door now."""
        deadline, last_key = time.monotonic() + CONNECTS_WITHIN, self._panel.answered
        while self._panel.answered - last_key < DRAINED_AFTER:
            if self.read():
                last_key = self._panel.answered
            if time.monotonic() > deadline:
                raise FacevoteError("it sends cards or keys without a pause")

    def _note_status(self, status: events.Status) -> None:
        if status.type is StatusReportType.Local:
            tamper, power = status.report
            self._condition.note_cases({ITSELF: bool(tamper)})
            self._condition.note_power(bool(power))
        elif status.type is StatusReportType.Reader:
            # A spare socket is not connected either, so that neither begins nor ends an alarm.
            states = enumerate(status.report, start=ITSELF + 1)
            self._condition.note_cases({at: bool(x) for at, x in states if x != NOT_CONNECTED})


def give_key(settings: Reader) -> None:
    """Give a reader in install mode its key, and prove that the door can then reach it.

    The key is the one in the settings, and a reader that has it passes. So whenever this is cut
    short, the reader is in install mode or has that key, and it is safe to begin again.
    """
    for _ in range(TRIES):
        try:
            Panel(settings, gives_key=True).close()
            Panel(settings).close()
        except NoAnswer:
            continue
        return
    raise FacevoteError(
        "it does not answer: check its wires, address and baud, and that it is in install mode. "
        "Keep the key in the settings as it is, since the reader may have taken it, and try again"
    )
