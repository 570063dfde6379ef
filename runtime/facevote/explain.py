"""A picture of how the regions voted on one face."""

from collections import Counter
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from facevote.faces.covers import SET_ASIDE, visibility
from facevote.media.pictures import read_picture
from facevote.recognizer import Recognizer
from facevote.results import Face
from facevote_models.names import printable

SIDE, PANEL = 560, 440
COLOURS = ["#2ecc71", "#f39c12", "#3498db", "#e056fd", "#ff6b6b"]
OTHERS, ASIDE = "#95a5a6", "#e74c3c"
# Fonts with wide coverage on Linux, macOS and Windows; Pillow's own has only basic Latin.
FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf")


def explain(recognizer: Recognizer, face: Face) -> Image.Image:
    """Each region has a square: its colour is the region's vote, and its area the weight."""
    metadata = recognizer.metadata
    tally: Counter[str | None] = Counter()
    for vote, weight in zip(face.region_votes, face.region_weights):
        tally[vote] += weight  # type: ignore[assignment]
    leaders = sorted(tally, key=lambda name: (name != face.nearest, -tally[name]))[: len(COLOURS)]
    colours = dict(zip(leaders, COLOURS if face.nearest in tally else COLOURS[1:]))

    sheet = Image.new("RGB", (SIDE + PANEL, SIDE), "white")
    aligned = Image.fromarray(read_picture(face.aligned).pixels[:, :, ::-1])
    sheet.paste(aligned.resize((SIDE, SIDE), Image.Resampling.BICUBIC))
    draw = ImageDraw.Draw(sheet)
    cells = np.array(face.region_weights[: metadata.grid**2])
    is_set_aside = visibility(face.region_weights, metadata) < SET_ASIDE
    step = SIDE / metadata.grid
    for at, weight in enumerate(cells):
        y, x = np.multiply(divmod(at, metadata.grid), step)
        colour = colours.get(face.region_votes[at], OTHERS)
        mark = 0.4 * step * np.sqrt(weight / cells.max())
        draw.rectangle((x, y, x + step, y + step), outline="#555555")
        if is_set_aside[at]:
            draw.line((x, y, x + step, y + step), fill=ASIDE, width=2)
            draw.line((x, y + step, x + step, y), fill=ASIDE, width=2)
        draw.rectangle((x + 2, y + 2, x + 2 + mark, y + 2 + mark), fill=colour)
        if step >= 50:
            corner, label = (x + 4, y + step - 16), f"{weight:.1%}"
            draw.text(corner, label, colour, _font(12), stroke_width=1, stroke_fill="black")

    lines: list[tuple[str, str | None]] = [
        (face.person or f"Stranger ({face.reason})", None),
        (f"Nearest: {face.nearest}", None),
        (f"Score {face.score:.2f}, threshold {recognizer.threshold(face.nearest):.2f}", None),
        ("Best gallery photo:", None),
        *((each.photo, None) for each in face.candidates[:1]),
        ("", None),
        ("Colour is a region's vote, area its weight", None),
        *((f"{tally[name]:.0%}  {name or 'a known stranger'}", colours[name]) for name in colours),
    ]
    if rest := sum(share for name, share in tally.items() if name not in colours):
        lines.append((f"{rest:.0%}  others", OTHERS))
    if len(cells) < len(metadata.weights):
        whole = face.region_votes[-1] or "a known stranger"
        lines.append((f"Whole face ({metadata.weights[-1]:.0%}): {whole}", None))
    if is_set_aside.any():
        lines.append((f"Crossed: {is_set_aside.sum()} covered regions, set aside", ASIDE))
    for row, (text, swatch) in enumerate(lines):
        x, y = SIDE + 20, 20 + 33 * row
        if swatch:
            draw.rectangle((x, y + 2, x + 18, y + 20), fill=swatch)
        _write(draw, (x + 28 * bool(swatch), y), text, 24 if row == 0 else 18)
    return sheet


def _write(draw: ImageDraw.ImageDraw, at: tuple[int, int], text: str, size: int) -> None:
    text = printable(text)
    fitting = size * (PANEL - 60) / max(1.0, draw.textlength(text, _font(size)))
    draw.text(at, text, "black", _font(max(8, min(size, int(fitting)))))


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in FONTS:
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)
