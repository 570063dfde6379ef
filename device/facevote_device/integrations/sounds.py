"""What a speaker plays, as the bytes of a WAV file."""

import io
import wave
from pathlib import Path

import numpy as np

from facevote.media.pictures import Array
from facevote_models.errors import FacevoteError

RATE = 48_000  # samples a second; nearly every sound card takes it
NOTES, NOTE_SECONDS = (880.0, 1318.5), 0.25  # a rising fifth, high enough for a small speaker
DING_DONG = 1046.5, 830.6  # it falls, so that nobody takes it for the request to turn
LONGEST = 8.0  # seconds; the door waits no longer for a turn
MAX_BYTES = 2**23


def chime(notes: tuple[float, float] = NOTES) -> bytes:
    times = np.arange(round(RATE * NOTE_SECONDS)) / RATE
    # Each note swells and dies away, since a sudden edge would click.
    loudness = 0.7 * np.minimum(times / 0.005, 1) * (1 - times / NOTE_SECONDS) ** 2
    return _wav(np.concatenate([loudness * np.sin(2 * np.pi * hertz * times) for hertz in notes]))


def silence() -> bytes:
    return _wav(np.zeros(RATE // 20))


def read_sound(path: Path) -> bytes:
    """Read the owner's own sound. It is checked, since aplay plays any other file as noise."""
    try:
        if not path.is_file():
            raise FacevoteError(f"{path}: there is no such file")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        with wave.open(io.BytesIO(data)) as sound:
            seconds = sound.getnframes() / sound.getframerate()
    except OSError as error:
        raise FacevoteError(f"{path}: {error.strerror}") from None
    except (wave.Error, EOFError, RuntimeError, ZeroDivisionError):
        raise FacevoteError(f"{path}: save it as a 16-bit PCM WAV file") from None
    if not 0 < seconds <= LONGEST or len(data) > MAX_BYTES:
        raise FacevoteError(f"{path}: it must hold a sound of at most {LONGEST:g} s")
    return data


def _wav(samples: Array) -> bytes:
    """Encode samples between -1 and 1. Some cards take only two channels, so it has two."""
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setnchannels(2)
        sound.setsampwidth(2)
        sound.setframerate(RATE)
        sound.writeframes((samples.repeat(2) * 32767).astype(np.int16).tobytes())
    return file.getvalue()
