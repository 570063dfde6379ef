"""A frame's stamp against its true age, for a reader and a camera that are simulated."""

import numpy as np
import pytest

from facevote_device.hardware.cameras.timing import UNKNOWN, StreamClock

BURST = 2.8  # seconds of frames that queue up while FFmpeg connects


def read(taken, position=None, work=lambda _: 0.003, delay=lambda _: 0.0, start=0.0):
    """Return each frame's true age as it is read, and its stamp's error."""
    clock, now, ages, errors = StreamClock(), start, [], []
    for time in taken:
        waited = max(0.0, time + delay(time) - now)
        now += waited + work(time)
        ages.append(now - time)
        errors.append(clock.stamp(now, waited, position and position(time)) - time)
    return np.array(ages), np.array(errors)


def frames(seconds, fps=15):
    return np.arange(seconds * fps) / fps


@pytest.mark.parametrize("position", [lambda _: 0, lambda time: time], ids=["bare", "true"])
def test_the_frames_that_queue_while_connecting_are_never_new(position):
    ages, errors = read(frames(10), position, start=BURST)
    assert (errors[ages > 0.1] == UNKNOWN).all()
    assert errors[50:] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("position", [None, lambda time: time], ids=["made-up", "true"])
@pytest.mark.parametrize("slow_from", [0, 5])
@pytest.mark.parametrize("slow_work", [0.07, 0.1])
def test_a_slow_reader_never_takes_a_frame_for_newer_than_it_is(position, slow_from, slow_work):
    ages, errors = read(frames(60), position, lambda x: slow_work if x >= slow_from else 0.003)
    assert ages[-1] > 2 and errors.max() <= slow_work + 0.001


def test_a_network_that_is_too_slow_from_the_start_gives_no_new_frame():
    _, errors = read(frames(10), lambda time: time, delay=lambda time: BURST + time / 2)
    assert (errors == UNKNOWN).all()


@pytest.mark.parametrize("fps", [2, 10, 30, 60])
def test_a_stream_with_no_true_times_is_new_at_any_rate(fps):
    _, errors = read(frames(60, fps))
    assert errors == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("position", [None, lambda time: time], ids=["made-up", "true"])
def test_frames_that_the_network_held_up_are_old_and_those_after_them_new(position):
    ages, errors = read(frames(15), position, delay=lambda x: 6.3 - x if 5 <= x < 6.3 else 0)
    assert ages.max() > 1.2 and errors.max() < 0.1
    assert errors[-60:] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("rate", [0.999, 1.001])
def test_a_cameras_clock_may_drift_for_a_day(rate):
    _, errors = read(frames(86_400, fps=2), lambda time: time * rate)
    assert abs(errors[1:]).max() < 0.01


@pytest.mark.parametrize("jump", [-(2**32) / 90_000, -3, 3, 3600])
def test_a_jump_of_the_streams_time_neither_makes_nor_hides_a_delay(jump):
    def position(time):
        return time + jump if time >= 10 else time

    assert abs(read(frames(20), position)[1][1:]).max() < 0.01
    ages, errors = read(frames(20), position, lambda time: 0.1 if time > 5 else 0.003)
    assert ages[-1] > 5 and errors.max() < 0.01


def test_a_networks_jitter_does_not_show_in_the_stamps():
    random = np.random.default_rng(0)
    _, errors = read(frames(60), lambda time: time, delay=lambda _: random.uniform(0, 0.15))
    assert abs(np.diff(errors[150:])).max() < 0.02
