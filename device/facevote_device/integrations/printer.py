"""Events on standard output."""

from dataclasses import dataclass, replace

from facevote.cli.terminal import emit, say
from facevote_device.events import Record


@dataclass
class Printer:
    as_json: bool = False
    is_discreet: bool = False  # names nobody
    name: str = "standard output"

    def hear(self, record: Record) -> None:
        event = record.event
        if self.is_discreet and event.person:
            return
        if self.is_discreet and event.discreet_reason:
            record = replace(record, event=replace(event, reason=event.discreet_reason))
        emit(record.to_json()) if self.as_json else say(str(record))
