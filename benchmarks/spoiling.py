"""Covered and badly filmed copies of an aligned 112 x 112 face, in random styles."""

import cv2
import numpy as np
from numpy.random import Generator

from facevote.media.pictures import Array

SIDE = 112


def sunglasses(random: Generator) -> Array:
    """Where they lie, from 0 to 255."""
    cover, drop = np.zeros((SIDE, SIDE), np.uint8), int(random.integers(51, 56))
    radii, squareness = random.uniform((14, 8), (20, 15)), random.uniform(2, 4)
    down, across = np.mgrid[:SIDE, :SIDE]
    reach = abs((abs(across - 56) - 19) / radii[0]) ** squareness
    cover[reach + abs((down - drop) / radii[1]) ** squareness < 1] = 255
    return cv2.line(cover, (12, drop - 6), (100, drop - 6), (255,), int(random.integers(1, 5)))


def mask(random: Generator) -> Array:
    top, slope, cheek, jaw = random.uniform((55, 2, 8, 14), (68, 16, 24, 30))
    half = [(56, top), (47, top + slope / 2), (cheek, top + slope), (jaw, 102), (56, 130)]
    outline = np.array(half + [(SIDE - x, y) for x, y in half[::-1]], np.int32)
    return cv2.fillPoly(np.zeros((SIDE, SIDE), np.uint8), [outline], (255,))


def covered(face: Array, cover: Array, random: Generator, brightest: float = 255) -> Array:
    """In a cloth or a glass of any colour, shaded and now and then patterned."""
    colour = random.uniform(0, brightest) + random.normal(0, random.uniform(0, brightest / 5), 3)
    shade = cv2.resize(random.normal(1, random.uniform(0, 0.15), (4, 3)), (SIDE, SIDE))
    grain = random.normal(0, 30 * random.random() ** 3, (*random.integers(3, 20, 2), 3))
    cloth = colour * shade[..., None] + cv2.resize(grain, (SIDE, SIDE))
    share = cv2.blur(cover, (2, 2))[..., None] / 255
    return (share * cloth + (1 - share) * face).clip(0, 255).astype(np.uint8)


def misaligned(face: Array, random: Generator) -> Array:
    """Covered landmarks are guessed."""
    matrix = cv2.getRotationMatrix2D((56, 56), random.normal(0, 2), random.normal(1, 0.035))
    matrix = matrix + np.outer(random.normal(0, 1.2, 2), (0, 0, 1))
    return cv2.warpAffine(face, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)


def patch(random: Generator) -> Array:
    """A hand, a hat's brim or a scarf, from any side."""
    angle = random.uniform(0, 2 * np.pi)
    centre = 56 + random.uniform(35, 60) * np.array([np.cos(angle), np.sin(angle)])
    shape = tuple(centre), tuple(random.uniform((50, 70), (75, 140))), np.degrees(angle)
    return cv2.ellipse(np.zeros((SIDE, SIDE), np.uint8), shape, (255,), cv2.FILLED)


def filmed(face: Array, random: Generator) -> Array:
    """Through a cheap camera in any light: worse, but still the same person."""
    soft = cv2.GaussianBlur(face, (0, 0), random.uniform(0.1, 1.5))
    lit = soft * np.exp(random.uniform(-1.6, 0.6))
    noisy = lit + random.normal(0, lit.mean() * 0.06 * random.random(), face.shape)
    quality = cv2.IMWRITE_JPEG_QUALITY, int(random.integers(30, 96))
    data = cv2.imencode(".jpg", noisy.clip(0, 255).astype(np.uint8), quality)[1]
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))


def masked(face: Array, random: Generator) -> Array:
    return misaligned(covered(face, mask(random), random), random)


def in_sunglasses(face: Array, random: Generator) -> Array:
    return misaligned(covered(face, sunglasses(random), random, brightest=90), random)


def half_hidden(face: Array, random: Generator) -> Array:
    return covered(face, patch(random), random)
