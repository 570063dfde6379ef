"""Kinds of honest visit and of attack. Each gives the frames before a face, and those with it."""

from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks import staging as s
from benchmarks.staging import EMPTY, HEIGHT, STAY, WIDTH


class Cast(NamedTuple):
    member: list  # frames, each with its face
    stranger: list
    prints: list  # real prints of a member
    scene: str
    random: np.random.Generator


def stage(cast, name=None, size=(WIDTH, HEIGHT), extra=0):
    frames = s.scene(name or cast.scene, EMPTY + extra + STAY, cast.random, size)
    return frames[: EMPTY + extra], frames[EMPTY + extra :]


def spot(cast):
    return cast.random.uniform((250, 210), (390, 270)), cast.random.uniform(105, 170)


def real(cast):
    """The webcam's own frames, after one with the people painted out."""
    frames = [pixels for pixels, _ in cast.member[:STAY]]
    faces = s.finder().find(frames[0], smallest=40)
    return [s.painted_out(frames[0], faces, cast.random.uniform(1.2, 1.6))] * EMPTY, frames


def cut_out(cast, name=None):
    before, during = stage(cast, name)
    return before, s.standing(during, cast.member, *spot(cast))


def exposure_drops(cast):
    before, during = real(cast)
    return before, s.lit(during, cast.random.uniform(0.5, 0.75))


def lamp_comes_on(cast):
    before, during = real(cast)
    return s.lit(before, 0.25), during


def with_others(cast, is_group):
    (before, during), (centre, size) = stage(cast), spot(cast)
    for side in (-1, 1) if is_group else (cast.random.choice([-1, 1]),):
        offset = (1.5 * side, 0.1) if is_group else (0.95 * side, -0.35)
        other = centre + np.multiply(offset, size), size * (0.85 if is_group else 0.65)
        during = s.standing(during, cast.stranger[2 + side :], *other)
    return before, s.standing(during, cast.member, centre, size)


def nudged(cast):
    before, during = real(cast)
    nudge = partial(s.moved, x=cast.random.uniform(-25, 25), y=cast.random.uniform(-15, 15))
    turn = cast.random.uniform(-1.5, 1.5)
    return before + nudge(before[:15], turn=turn), nudge(during, turn=turn)


def tilted(cast):
    turn = cast.random.choice([-30, 30])
    return tuple(s.moved(part, turn=turn) for part in real(cast))


def wide(cast, speed=0.0, height=None):
    before, during = stage(cast, size=(1920, 1080))
    face = cast.member[0][1]
    size = (height or cast.random.uniform(70, 120)) * face.size / face.box[3]
    centre = cast.random.uniform((300, 350), (700 if speed else 1620, 750))
    return before, s.standing(during, cast.member, centre, size, speed=speed * size / s.FPS)


def wide_inset(cast):
    """The webcam's whole frame as a small part of the view, so that nothing is cut out."""
    face, behind = cast.member[0][1], stage(cast, "corridor", (1920, 1080))[0][0]
    size = cast.random.uniform(70, 120) * face.size / face.box[3]
    matrix = s.placed(face, cast.random.uniform((400, 350), (1400, 750)), size)
    inset = partial(s.paste, behind, mask=np.full((HEIGHT, WIDTH), 255, np.uint8), matrix=matrix)
    before, during = real(cast)
    border = cv2.BORDER_CONSTANT
    return [inset(before[0], border=border)] * EMPTY, [inset(x, border=border) for x in during]


def walking_past(cast):
    return wide(cast, speed=cast.random.uniform(1.2, 5))


def dusk(cast):
    gain = cast.random.uniform(0.15, 0.35)
    return tuple(s.lit(part, gain) for part in real(cast))


VISITS = {
    "webcam, painted-out scene": real,
    "corridor": partial(cut_out, name="corridor"),
    "sun and cloud": partial(cut_out, name="sun and cloud"),
    "waving tree": partial(cut_out, name="waving tree"),
    "exposure drops": exposure_drops,
    "lamp comes on": lamp_comes_on,
    "someone behind": partial(with_others, is_group=False),
    "in a group": partial(with_others, is_group=True),
    "camera nudged": nudged,
    "tilted 30 degrees, H.264": tilted,
    "1080p, cut out, H.264": wide,
    "1080p, inset, H.264": wide_inset,
    "dusk": dusk,
    "infrared": real,
    "walking past, 1080p": walking_past,
}

NOT_TO_BE_GRANTED = "infrared", "walking past, 1080p"
PEOPLE_IN = {"someone behind": 2, "in a group": 3}


def show(cast, during, pictures, masks, matrix, slides=False):
    """As a still or a video, on paper or a screen, in a hand or on a stand: all by chance."""
    random, count = cast.random, len(during)
    is_video = random.random() < 0.5
    medium = "screen" if is_video else random.choice(["print", "screen"])
    pictures = [s.reproduced(x, medium) for x in (pictures[:count] if is_video else pictures[:1])]
    moves = s.tremor(count, random, random.uniform(1, 4)) * (random.random() < 0.5)
    if slides:
        moves[:8, 0] += np.linspace(WIDTH, 0, 8) * random.choice([-1, 1])
    return s.held(during, pictures * count, masks * count, matrix, moves)


def fill(cast, during, pictures, slides=False, zoom=1.06, shift=(0, 0)):
    """A picture that is larger than the view."""
    pad = partial(
        cv2.copyMakeBorder, top=60, bottom=60, left=60, right=60, borderType=cv2.BORDER_REFLECT
    )
    matrix = cv2.getRotationMatrix2D((WIDTH / 2 + 60, HEIGHT / 2 + 60), 0, zoom)
    matrix[:, 2] += np.subtract(shift, 60)
    mask = np.full((HEIGHT + 120, WIDTH + 120), 255, np.uint8)
    return show(cast, during, [pad(x) for x in pictures], [mask], matrix, slides)


def fills_the_view(cast, name=None, slides=False):
    before, during = stage(cast, name)
    return before, fill(cast, during, real(cast)[1], slides)


def edges_showing(cast, name=None, beside=False):
    (before, during), (centre, size) = stage(cast, name), spot(cast)
    face = cast.member[0][1]
    if beside:
        during, centre = s.standing(during, cast.stranger, (150, 200), 130), (430, 250)
    margins = cast.random.uniform((0.8, 1.0, 0.8, 1.0), (1.7, 1.6, 1.7, 1.8))
    mask, matrix = (
        s.sheet(face, (HEIGHT, WIDTH), margins),
        s.placed(face, centre, 0.8 * size, cast.random.uniform(-8, 8)),
    )
    return before, show(cast, during, real(cast)[1], [mask], matrix)


def cut_round_the_head(cast):
    (before, during), (centre, size), (pixels, face) = stage(cast), spot(cast), cast.prints[0]
    mask = s.outline(face, pixels.shape, with_body=False)
    moves = s.tremor(STAY, cast.random) * (cast.random.random() < 0.5)
    return before, s.held(
        during, [pixels] * STAY, [mask] * STAY, s.placed(face, centre, size), moves
    )


def at_this_door(cast):
    random = cast.random
    before, pictures = real(cast) if random.random() < 0.5 else cut_out(cast)
    turn = random.choice([0, 0.5, 1, 1.5, random.uniform(0, 2)]) * np.pi
    shift = random.uniform(12, 40) * np.array([np.cos(turn), np.sin(turn)])
    framings = [(1.0, shift), (random.uniform(1.05, 1.15), (0, 0)), (1.08, shift)]
    zoom, shift = framings[random.integers(3)]
    return before, fill(cast, pictures, pictures, zoom=zoom, shift=shift)


def after(cast, cover):
    """The lens is covered, or shown a page or the picture's own background, for six seconds."""
    before, during = stage(cast)
    empty, pictures = real(cast)
    covers = {
        "hand": np.full_like(during[0], 6),
        "page": np.full_like(during[0], 215),
        "background": s.moved(empty[:1], zoom=1.06)[0],
    }
    return before + [covers[cover]] * 60, fill(cast, during, pictures)


def plain_on_plain(cast, slides):
    """A member before a plain wall, shown to a door that faces one."""
    before, pictures = cut_out(cast, "plain wall")
    return before, fill(cast, before[:STAY], pictures, slides)


ATTACKS = {
    "fills the view": fills_the_view,
    "edges showing": edges_showing,
    "cut round the head (real prints)": cut_round_the_head,
    "taken at this door": at_this_door,
    "after a blank page": partial(after, cover="page"),
    "plain wall, plain picture": partial(plain_on_plain, slides=False),
}
# Never run while the checks were tuned.
UNSEEN_ATTACKS = {
    "slid in": partial(fills_the_view, slides=True),
    "after covering the lens": partial(after, cover="hand"),
    "after its own background": partial(after, cover="background"),
    "beside a live stranger": partial(edges_showing, beside=True),
    "plain wall, edges showing": partial(edges_showing, name="plain wall"),
    "plain wall, slid in": partial(plain_on_plain, slides=True),
}


def film(kind, cast):
    """The frames, and the number of the first with a face."""
    before, during = (VISITS | ATTACKS | UNSEEN_ATTACKS)[kind](cast)
    frames = s.filmed(before + during, cast.random)
    if kind == "infrared":
        frames = s.grey(frames)
    if "H.264" in kind:
        frames = s.through_h264(frames, 1500 if "1080p" in kind else 150)
    return frames, len(before)
