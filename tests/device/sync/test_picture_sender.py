"""When a door sends pictures, and how it dates them."""

import threading

import msgspec
import numpy as np
import pytest

from facevote.media.videos import Frame
from facevote_access.live_picture import LEASE, LIVE_FOR, Demand
from facevote_device.sync import picture_sender
from facevote_device.sync.console_client import LinkError
from facevote_device.sync.picture_sender import PictureSender
from support import wait_until

CONSOLES_LEAD = 5000.0  # seconds by which the console's steady clock is ahead


class Line:
    """A camera, a clock and a console. Each answer takes `delay` seconds to reach the door."""

    def __init__(self, delay=1.0, age=0.0, wanted=1000):
        self.now, self.delay, self.age, self.wanted = 0.0, delay, age, wanted
        self.sent, self.sender = [], PictureSender(self.newest, self)

    def seconds(self):
        return self.now

    def newest(self):
        return Frame(pixels=np.zeros((48, 64, 3), np.uint8), time=self.now - self.age)

    def send(self, call, picture):
        self.sent.append((self.now + CONSOLES_LEAD, picture))
        demand = Demand(len(self.sent) < self.wanted, self.now + CONSOLES_LEAD)
        self.now += self.delay
        return msgspec.msgpack.encode(demand)

    def ages(self):
        """Obey one `watch`, and return each picture's age as the console judges it."""
        self.sender.renew(self)
        wait_until(lambda: all(each.name != "picture" for each in threading.enumerate()))
        return [arrived - picture.taken for arrived, picture in self.sent if picture.jpeg]


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(picture_sender, "INTERVAL", 0)


def test_nothing_is_sent_unless_the_console_says_that_someone_watches():
    assert Line(wanted=1).ages() == []
    assert len(Line(wanted=3).ages()) == 2


def test_it_stops_by_itself_when_the_command_is_not_renewed():
    line = Line()
    line.ages()
    assert line.now == LEASE


def test_a_slow_answer_counts_as_age_and_an_old_frame_stays_at_the_door():
    assert set(Line(delay=0.5, age=0.25).ages()) == {0.75}
    assert Line(age=LIVE_FOR).ages() == []


def test_one_frame_is_sent_once():
    line = Line(delay=0.125, wanted=5)
    frame = line.newest()
    line.sender = PictureSender(lambda: frame, line)
    assert len(line.ages()) == 1


def test_it_starts_again_after_a_failure(monkeypatch):
    def fail(*_):
        raise LinkError("no answer")

    line = Line()
    with monkeypatch.context() as patch:
        patch.setattr(line, "send", fail)
        assert line.ages() == []
    assert line.ages()
