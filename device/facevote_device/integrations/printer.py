"""Events on standard output, and what the visitor should do on standard error."""

from contextlib import suppress
from dataclasses import dataclass, replace

from facevote.cli.terminal import emit, say, tell
from facevote_access.events import Record
from facevote_access.signs import KEY_INSTRUCTION, TURN_INSTRUCTION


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
        if self.as_json:
            emit(record.to_json())
        else:
            say(str(record))

    def prompt(self, is_turn_wanted: bool) -> None:
        if is_turn_wanted:
            self._instruct(TURN_INSTRUCTION)

    def ask_for_key(self) -> None:
        self._instruct(KEY_INSTRUCTION)

    def _instruct(self, instruction: str) -> None:
        if not self.is_discreet:
            with suppress(OSError):  # a closed standard error is no fault of standard output
                tell(instruction)
