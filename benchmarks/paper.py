"""The shapes that a print can be given, as `relief` takes them. Each is drawn by chance."""

import numpy as np

from facevote_trainer.relief import bump


def flat(_random):
    return lambda x, y: 0 * x


def curled(random):
    """About an upright axis: a parabola, or part of a tube as wide as a head."""
    bend, radius = random.uniform(0.2, 0.6), random.uniform(1.15, 1.6)
    if random.random() < 0.5:
        return lambda x, y: -bend * np.minimum(x * x, 2.5)
    return lambda x, y: np.sqrt((radius**2 - x * x).clip(0)) - radius


def folded(random):
    """Down the middle, each half by 11 to 45 degrees."""
    slope, off = random.uniform(0.2, 1.0), random.normal(0, 0.04)
    return lambda x, y: -slope * np.minimum(abs(x - off), 2)


def aslant(random):
    """Folded or curled about a level or a slanting axis."""
    angle = random.choice([np.pi / 2, random.uniform(0.2, 1.3), -random.uniform(0.2, 1.3)])
    at, bend = random.uniform(0.2, 0.8), random.choice([curled, folded])(random)
    return lambda x, y: 0.7 * bend(x * np.cos(angle) + (y - at) * np.sin(angle), y)


def cone(random):
    """Rolled more tightly at the chin."""
    bend, taper = random.uniform(0.25, 0.5), random.uniform(0.15, 0.35)
    return lambda x, y: -bend * np.minimum(x * x, 2.5) / (1 - taper * (y - 0.5)).clip(0.4)


def pleated(random):
    """Several upright folds, either way."""
    places, slopes = random.uniform(-0.9, 0.9, 4), random.uniform(-0.15, 0.3, 4)
    return lambda x, y: -sum(k * np.minimum(abs(x - at), 2) for at, k in zip(places, slopes))


def domed(random):
    """No sheet bends so: it must be cut and glued, or moulded."""
    width, height = random.uniform(1.3, 1.5), random.uniform(1.8, 2.4)
    return lambda x, y: 1.3 * np.sqrt((1 - (x / width) ** 2 - ((y - 0.4) / height) ** 2).clip(0.02))


def with_nose(sheet):
    """That sheet, with a round or a wedge-shaped nose of 13 to 30 mm stuck on."""

    def drawn(random):
        under, height = sheet(random), random.uniform(0.2, 0.5)
        at, spread = random.uniform(0.42, 0.6), random.uniform((0.13, 0.17), (0.24, 0.3))
        width, top, tip = random.uniform((0.25, -0.1, 0.55), (0.38, 0.1, 0.68))

        def wedge(x, y):
            rise, fall = ((y - top) / (tip - top)).clip(0, 1), ((tip - y) / 0.12 + 1).clip(0, 1)
            return (rise - abs(x) / width).clip(0) * fall

        nose = wedge if random.random() < 0.5 else lambda x, y: bump(x, y, (0, at), spread)
        return lambda x, y: under(x, y) + height * nose(x, y)

    return drawn


def any_of(*sheets):
    return lambda random: random.choice(sheets)(random)


def holes(x, y, random):
    """True where the eyes, the mouth or both are cut out."""
    size = random.uniform(0.9, 1.3)
    eyes = np.hypot((abs(x) - 0.5) / 0.22, y / 0.12) < size
    mouth = np.hypot(x / 0.4, (y - 1.12) / 0.16) < 1
    return [eyes, eyes, mouth, eyes | mouth][random.integers(4)]
