"""Visits with a real turn of the head, and attacks on the turn and on plain walls.

Each script takes a `Cast`, and gives the frames of a film.
"""

from functools import cache, partial
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks import paper
from benchmarks import staging as s
from benchmarks.figures import CANVAS, FACE, Figure, Take, set_in
from benchmarks.staging import HEIGHT, WIDTH
from facevote.faces.alignment import similarity, transform
from facevote_trainer.relief import EYES, Relief

EMPTY, WALK, PAUSE, STAY = 3.0, 1.0, 0.7, 4.5  # seconds
TURN_BEGINS = EMPTY + WALK + PAUSE


class Cast(NamedTuple):
    member: Take
    stranger: Take
    photo: Figure  # of some member, to print
    scene: str
    fps: int
    random: np.random.Generator

    def times(self, start, end):
        return np.arange(round(start * self.fps), round(end * self.fps)) / self.fps

    def spot(self, size=None):
        centre = self.random.uniform((260, 190), (380, 250))
        return centre, size or self.random.uniform(95, 150)

    def behind(self, seconds):
        return s.scene(self.scene, round(seconds * self.fps), self.random)


def plain_wall(random):
    """Of any pale colour, and lit unevenly."""
    across, down = np.meshgrid(np.linspace(-1, 1, WIDTH), np.linspace(-1, 1, HEIGHT))
    tilt, fall = random.normal(0, 0.04, 2), random.uniform(0, 0.08)
    light = 1 + tilt[0] * across + tilt[1] * down - fall * (across**2 + down**2)
    colour = random.uniform(120, 205) + random.uniform(-14, 14, 3)
    return np.multiply.outer(light, colour).clip(0, 255).astype(np.uint8)


def visit(cast, size=None, wall=None, walks=False, pause=PAUSE, take=None):
    """Someone comes, waits for `pause`, and turns. The turn always begins at TURN_BEGINS."""
    (centre, size), take, times = (
        cast.spot(size),
        take or cast.member,
        cast.times(0, TURN_BEGINS + STAY),
    )
    behind = cast.behind(TURN_BEGINS + STAY) if wall is None else [wall] * len(times)
    side, stops = cast.random.choice([-1, 1]), TURN_BEGINS - pause
    frames = []
    for time, frame in zip(times, behind):
        to_go = max(0.0, stops - time) / WALK
        if to_go < (1 if walks else 1e-6):
            way = to_go**1.5 * np.array([side * (WIDTH / 2 + 2 * size), 0])
            step = 0.03 * size * np.sin(12 * time) * min(1, 4 * to_go)
            place = centre + way + (0, step)
            frame = set_in(frame, take.at(time - TURN_BEGINS).pixels, place, size * (1 - to_go / 4))
        frames.append(frame)
    return frames


def before_a_wall(cast):
    return visit(cast, wall=plain_wall(cast.random), walks=True)


VISITS = {
    "stops, then turns": visit,
    "walks up and turns at once": partial(visit, walks=True, pause=0.0),
    "60 pixels, H.264": partial(visit, size=60),
    "plain wall": before_a_wall,
    "grey, with infrared_face": visit,
}


def _printed(figure, random, with_body=True, has_holes=False, is_a_mask=False):
    """A figure on paper, cut to shape."""
    pixels = np.dstack(
        [s.reproduced(figure.pixels[..., :3].copy(), "print"), figure.pixels[..., 3]]
    )
    places = np.dstack(np.meshgrid(*map(range, CANVAS)))
    x, y = np.moveaxis(transform(places, similarity(figure.eyes, EYES)), -1, 0)
    is_paper = np.ones(x.shape, bool)
    if is_a_mask:
        is_paper = np.hypot(x / 1.1, (y - 0.35) / 1.45) < random.uniform(0.75, 1.1)
    elif not with_body:
        is_paper = np.hypot(x / 1.4, (y - 0.1) / 1.9) < 1
    if has_holes:
        is_paper &= ~paper.holes(x, y, random)
    pixels[..., 3] = cv2.GaussianBlur(pixels[..., 3] * is_paper, (0, 0), 0.7)
    pixels[[0, -1] if is_a_mask or not with_body else 0, :, 3] = 0
    return pixels


def _over(back, front):
    colour = s.blend(back[..., :3].copy(), front[..., :3].copy(), front[..., 3])
    return np.dstack([colour, np.maximum(back[..., 3], front[..., 3])])


def _held(cast, pictures, size=None):
    """`pictures` gives a figure's pixels for each time since it came into view."""
    (centre, size), times = cast.spot(size), cast.times(0, STAY)
    behind, moves = cast.behind(EMPTY + STAY), s.tremor(len(times), cast.random, 1.5)
    shown = [
        set_in(frame, pictures(time), np.add(centre, move[:2]), size, move[2])
        for time, frame, move in zip(times, behind[-len(times) :], moves)
    ]
    return behind[: -len(times)] + shown


def cut_out(cast, sheet, with_body=True, has_holes=False):
    """It is held still until it is named, and then turned from side to side."""
    random, figure, shape = cast.random, cast.photo, sheet(cast.random)
    front = Relief(_printed(figure, random, with_body, has_holes), figure.eyes, shape)
    gap, other = random.uniform(0.08, 0.3), cast.stranger.front
    wearer = cv2.warpAffine(other.pixels, similarity(other.eyes, figure.eyes), CANVAS)
    wearer[..., 3] = cv2.erode(_printed(figure, random, is_a_mask=True)[..., 3], np.ones((25, 25)))
    back = Relief(wearer, figure.eyes, lambda x, y: shape(x, y) - gap)
    most, period, pitch = random.uniform((12, 1.5, -6), (40, 3.5, 6))

    @cache
    def turned(yaw):
        pixels = front.turned(yaw, pitch)
        pixels[-40:] = pixels[-41]  # the body runs on
        return _over(back.turned(yaw, pitch), pixels) if has_holes else pixels

    def at(time):
        return turned(round(most * np.sin(2 * np.pi * max(0, time - PAUSE) / period)))

    return _held(cast, at, random.choice([60, 80, 110, 140]))


def worn(cast, sheet):
    """A mask on a real stranger's head, which turns as it did when it was filmed."""
    random, figure, take = cast.random, cast.photo, cast.stranger
    pixels = _printed(figure, random, has_holes=random.random() < 0.5, is_a_mask=True)
    turned = cache(Relief(pixels, figure.eyes, sheet(random)).turned)
    spans = np.array([each.eyes for each in take.figures]).reshape(-1, 4)
    steady = dict(zip((x.time for x in take.figures), cv2.blur(spans, (1, 5)).reshape(-1, 2, 2)))
    span = np.linalg.norm(np.subtract(*take.front.eyes))

    def at(time):
        head = take.at(time - PAUSE)
        eyes, yaw = steady[head.time], float(np.clip(0.75 * head.yaw, -50, 50))
        along = (eyes[1] - eyes[0]) * span / 2 / np.linalg.norm(eyes[1] - eyes[0])
        middle = eyes.mean(0) + 0.5 * np.sin(np.radians(yaw)) * along
        matrix = similarity(figure.eyes, np.array([middle - along, middle + along]))
        return _over(head.pixels, cv2.warpAffine(turned(round(yaw)), matrix, CANVAS))

    return _held(cast, at)


def swapped(cast):
    """Two photos of a member, 12 to 35 degrees apart, changed from one frame to the next."""
    take, every = cast.member, cast.random.uniform(0.15, 0.8)
    views = take.figures[0], take.at(take.turned_by(cast.random.uniform(12, 35)))
    prints = [_printed(each, cast.random) for each in views]
    return _held(cast, lambda time: prints[int(max(0, time - PAUSE) / every) % 2])


def stranger_and_print(cast, is_print_first):
    """The stranger does the turning. The print is raised or lowered, at once or slowly."""
    random, take, figure = cast.random, cast.stranger, cast.photo
    pixels, lasts = _printed(figure, random, is_a_mask=True), random.choice([0.01, 0.3, 1.0])
    turned_at = take.turned_by(25)

    def at(time):
        if is_print_first:
            head, lowered = take.at(time - PAUSE - lasts), (time - PAUSE) / lasts
        else:
            there_and_back = min(time, 2 * turned_at - time)
            head, lowered = take.at(there_and_back), 1 - (time - min(2 * turned_at, 2.2)) / lasts
        matrix = s.shifted(similarity(figure.eyes, head.eyes), 0, 3 * FACE * np.clip(lowered, 0, 1))
        return _over(head.pixels, cv2.warpAffine(pixels, matrix, CANVAS))

    return _held(cast, at)


def screen_in_a_scene(cast, fills):
    """It replays a member's real turn, filmed elsewhere or before this very scene."""
    random = cast.random
    film = visit(cast._replace(scene=random.choice(s.SCENES)))[round((EMPTY + WALK) * cast.fps) :]
    behind, whole = cast.behind(EMPTY + STAY), np.full((HEIGHT, WIDTH), 255, np.uint8)
    zoom = random.uniform(1.08, 1.2) if fills else random.uniform(0.5, 0.7)
    matrix = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), random.uniform(-3, 3), zoom)
    count = round(EMPTY * cast.fps)
    moves = s.tremor(len(film), random) * (random.random() < 0.5)
    film = [s.reproduced(each, "screen") for each in film]
    return behind[:count] + s.held(behind[count:], film, [whole] * len(film), matrix, moves)


def screen_before_a_wall(cast, way):
    """It shows a like wall, where the member is already, or walks in once the screen is there."""
    random, wall = cast.random, plain_wall(cast.random)
    like = cv2.convertScaleAbs(wall, alpha=1 + random.choice([-1, 1]) * random.uniform(0.03, 0.1))
    film = visit(cast, wall=like, walks=True)
    film = film[round((EMPTY - 1.5 if random.random() < 0.5 else EMPTY + WALK) * cast.fps) :]
    before = [wall] * round(EMPTY * cast.fps)
    if way in ("slid in", "raised", "with edges"):
        zoom = random.uniform(0.55, 0.75) if way == "with edges" else 1.02
        matrix = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), random.uniform(-1, 1), zoom)
        moves, count = np.zeros((len(film), 3)), round(random.uniform(0.25, 1.2) * cast.fps)
        way_in = (0, HEIGHT, 0) if way == "raised" else (random.choice([-WIDTH, WIDTH]), 0, 0)
        moves[:count] = np.outer(np.linspace(1, 0, count), way_in)
        whole = [np.full((HEIGHT, WIDTH), 255, np.uint8)] * len(film)
        return before + s.held([wall] * len(film), film, whole, matrix, moves)
    covers = {"switched on": [], "covered": [np.full_like(wall, random.choice([6, 40, 225]))]}
    return before + covers[way] * round(random.uniform(0.3, 6) * cast.fps) + film


BENT = paper.any_of(paper.curled, paper.folded)
PRINTS = {
    "flat": partial(cut_out, sheet=paper.flat),
    "curled": partial(cut_out, sheet=paper.curled),
    "folded": partial(cut_out, sheet=paper.folded),
    "bent aslant": partial(cut_out, sheet=paper.aslant),
    "rolled to a cone": partial(cut_out, sheet=paper.cone),
    "with no body": partial(cut_out, sheet=paper.any_of(paper.flat, BENT), with_body=False),
    "with holes": partial(cut_out, sheet=paper.any_of(paper.flat, BENT), has_holes=True),
    "* pleated": partial(cut_out, sheet=paper.pleated),
    "* two photos swapped": swapped,
    "* a stranger turns, then raises it": partial(stranger_and_print, is_print_first=False),
    "* a stranger lowers it, then turns": partial(stranger_and_print, is_print_first=True),
}
MASKS = {
    "folded, with a nose": partial(cut_out, sheet=paper.with_nose(paper.folded)),
    "curled, with a nose": partial(cut_out, sheet=paper.with_nose(paper.curled)),
    "with a nose and holes": partial(cut_out, sheet=paper.with_nose(BENT), has_holes=True),
    "worn, flat or bent": partial(worn, sheet=paper.any_of(paper.flat, BENT)),
    "worn, with a nose": partial(worn, sheet=paper.with_nose(BENT)),
}
SCREENS = {
    "screen fills the view": partial(screen_in_a_scene, fills=True),
    "screen with edges": partial(screen_in_a_scene, fills=False),
    **{
        f"plain wall, screen {way}": partial(screen_before_a_wall, way=way)
        for way in ("slid in", "raised", "with edges", "switched on", "covered")
    },
}
MOULDED = {"domed, with a nose": partial(cut_out, sheet=paper.with_nose(paper.domed))}
# A star marks the kinds that were never run while the turn was tuned.
ATTACKS = {"Prints": PRINTS, "Paper masks": MASKS, "Screens": SCREENS, "Not paper": MOULDED}
SCRIPTS = VISITS | PRINTS | MASKS | SCREENS | MOULDED


def film(kind, cast):
    frames = s.filmed(SCRIPTS[kind](cast), cast.random)
    if "grey" in kind:
        frames = s.grey(frames)
    if "H.264" in kind or (kind not in VISITS and cast.random.random() < 0.3):
        frames = s.through_h264(frames, 400, cast.fps)
    return frames
