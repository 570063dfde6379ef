"""Composing visits and attacks from the research data. Every function returns 10 fps frames."""

import subprocess
from functools import cache, lru_cache

import cv2
import numpy as np

from benchmarks.data import DATA, NETWORKS
from facevote.faces.yunet import YunetFinder
from facevote.media.videos import read_frames
from facevote_models.networks import DETECTOR

FPS, WIDTH, HEIGHT = 10, 640, 480
EMPTY, STAY = 30, 25  # frames
SCENES = ("corridor", "sun and cloud", "waving tree", "room")


@cache
def finder():
    return YunetFinder((NETWORKS / DETECTOR.file).read_bytes())


@lru_cache(maxsize=24)
def clip(path):
    """The frames that show a face, each with its largest."""
    found = ((frame.pixels, finder().find(frame.pixels)) for frame in read_frames(path))
    shown = [(pixels, faces[0]) for pixels, faces in found if faces]
    return (shown + shown[-2:0:-1]) * 3


@cache
def _footage(name):
    if name == "corridor":
        return [cv2.imread(str(DATA / "scenes/corridor/0000.jpg"))]
    if name == "room":
        return [next(read_frames(DATA / "video/one-by-one-person-detection.mp4")).pixels]
    frames = [each.pixels for each in read_frames(DATA / f"scenes/{name.replace(' ', '-')}.mp4")]
    return frames[:110] if name == "waving tree" else frames[::2]  # then a man walks in


def scene(name, count, random, size=(WIDTH, HEIGHT)):
    if name == "plain wall":
        return [np.full((size[1], size[0], 3), (190, 200, 205), np.uint8)] * count
    footage = _footage(name)
    if len(footage) == 1:
        return [cv2.resize(footage[0], size, interpolation=cv2.INTER_AREA)] * count
    start = random.integers(max(1, len(footage) - count))
    chosen = (footage[(start + n) % len(footage)] for n in range(count))
    return [cv2.resize(frame, size, interpolation=cv2.INTER_CUBIC) for frame in chosen]


def outline(face, shape, grown=1.0, with_body=True):
    """A head and shoulders, from 0 to 1."""
    mask, (x, y), (width, height) = np.zeros(shape[:2], np.uint8), face.centre, face.box[2:] * grown
    axes = int(0.62 * width), int(0.68 * height)
    cv2.ellipse(mask, (int(x), int(y - 0.14 * height)), axes, 0, 0, 360, 255, -1)
    if with_body:
        half = [(0.33, 0.3), (0.4, 0.62), (1.15, 0.9), (1.35, 1.5), (1.35, 9)]
        points = [
            (x + a * width, y + b * height) for a, b in half + [(-a, b) for a, b in half[::-1]]
        ]
        cv2.fillPoly(mask, [np.array(points, np.int32)], 255)
    mask[:5] = 0  # only the body runs on past the picture's edge
    return cv2.GaussianBlur(mask, (0, 0), 1.2)


def painted_out(pixels, faces, grown):
    """An empty scene, for want of a real one. It is softer where the people were."""
    mask = np.max([outline(face, pixels.shape, grown) for face in faces], 0)
    (x, y), (width, height) = faces[0].centre, faces[0].box[2:]
    mask[int(y + 0.45 * height) :, max(0, int(x - 1.4 * width)) : int(x + 1.4 * width)] = 255
    small, hole = (cv2.resize(each, (160, 120)) for each in (pixels, mask))
    filled = cv2.resize(cv2.inpaint(small, np.uint8(hole > 0), 3, cv2.INPAINT_TELEA), (640, 480))
    return blend(pixels, filled, cv2.blur(mask, (9, 9)))


def blend(behind, front, mask):
    weight = mask.astype(np.float32) / 255
    return cv2.blendLinear(front, behind, weight, 1 - weight)


def shifted(matrix, x, y):
    return np.add(matrix, [[0, 0, x], [0, 0, y]])


def placed(face, centre, size, turn=0.0):
    """The matrix that puts this face there."""
    matrix = cv2.getRotationMatrix2D(tuple(map(float, face.centre)), turn, size / face.size)
    matrix[:, 2] += np.subtract(centre, face.centre)
    return matrix


def paste(behind, front, mask, matrix, border=cv2.BORDER_REPLICATE):
    size = behind.shape[1::-1]
    if (zoom := np.hypot(*matrix[0, :2])) < 0.7:
        front = cv2.GaussianBlur(front, (0, 0), 0.4 / zoom)
    front = cv2.warpAffine(front, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    return blend(behind, front, cv2.warpAffine(mask, matrix, size, borderMode=border))


def standing(frames, shown, centre, size, turn=0.0, speed=0.0):
    """A clip's person, cut out and set before these frames. `speed` is in pixels a frame."""
    matrix = placed(shown[0][1], centre, size, turn)
    return [
        paste(frame, pixels, outline(face, pixels.shape), shifted(matrix, speed * n, 0))
        for n, (frame, (pixels, face)) in enumerate(zip(frames, shown))
    ]


def tremor(count, random, pixels=3.0):
    """A hand's: x, y and degrees for each frame."""
    walk = cv2.blur(random.normal(size=(count, 3)), (1, 4)) * 2
    return walk * (pixels, pixels, pixels / 8)


def reproduced(pixels, medium):
    """A good print, or a good screen: as hard for the network as the original."""
    if medium == "print":
        return cv2.convertScaleAbs(cv2.GaussianBlur(pixels, (0, 0), 0.6), alpha=0.88, beta=14)
    return cv2.convertScaleAbs(pixels, alpha=1.03, beta=3)


def sheet(face, shape, margins):
    """A rectangle that reaches so many face sizes left, up, right and down."""
    mask = np.zeros(shape[:2], np.uint8)
    corners = np.tile(face.centre, 2) + np.multiply(margins, (-1, -1, 1, 1)) * face.size
    left, top, right, bottom = np.clip(corners, 1, np.tile(shape[1::-1], 2) - 1).astype(int)
    mask[top:bottom, left:right] = 255
    return mask


def held(frames, pictures, masks, matrix, moves):
    """Pictures before these frames, each moved by x, y and degrees."""
    result = []
    for frame, picture, mask, (x, y, turn) in zip(frames, pictures, masks, moves):
        move = shifted(cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), turn, 1), x, y)
        whole = move @ np.vstack([matrix, (0, 0, 1)])
        result.append(paste(frame, picture, mask, whole, cv2.BORDER_CONSTANT))
    return result


def filmed(frames, random, noise=2.0):
    """With a sensor's noise."""
    grain = random.normal(0, noise, (frames[0].shape[0] + 40, frames[0].shape[1], 3)).round()
    grain, steps = grain.astype(np.int16), random.integers(1, 40, len(frames)).cumsum() % 40
    return [cv2.add(x, grain[at : at + len(x)], dtype=cv2.CV_8U) for x, at in zip(frames, steps)]


def lit(frames, gain):
    return [cv2.convertScaleAbs(frame, alpha=gain) for frame in frames]


def grey(frames):
    return [cv2.cvtColor(cv2.cvtColor(x, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR) for x in frames]


def moved(frames, x=0.0, y=0.0, turn=0.0, zoom=1.0):
    size = frames[0].shape[1::-1]
    matrix = shifted(cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), turn, zoom), x, y)
    return [cv2.warpAffine(each, matrix, size, borderMode=cv2.BORDER_REFLECT) for each in frames]


def through_h264(frames, kilobits, fps=FPS):
    height, width = frames[0].shape[:2]
    raw = f"-f rawvideo -pix_fmt bgr24 -s {width}x{height} -r {fps}"
    rate = f"-b:v {kilobits}k -maxrate {kilobits}k -bufsize {2 * kilobits}k"
    encode = f"-c:v libx264 -threads 1 -preset veryfast -bf 0 -g 20 {rate} -pix_fmt yuv420p -f h264"
    data = b"".join(frame.tobytes() for frame in frames)
    for command in (f"{raw} -i - {encode} -", "-f h264 -i - -f rawvideo -pix_fmt bgr24 -"):
        run = ["ffmpeg", "-v", "error", *command.split()]
        data = subprocess.run(run, input=data, capture_output=True, check=True).stdout
    return list(np.frombuffer(data, np.uint8).reshape(-1, height, width, 3))
