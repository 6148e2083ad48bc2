"""Pictograms of the kinds that a railway station has: white on blue, in a frame, 512 px a side; and walls."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image

from . import pictograms
from .canvas import Canvas, arc_points
from .chance import rng_for
from .colours import shade
from .pictograms import Pen

SIDE, FRAME, STROKE = 512, 0.8, 0.036
BLUE, WHITE = "#1a2668", "#f0f0f0"


def _inset(pen: Pen, x: float, y: float, size: float) -> Pen:
    return replace(
        pen, x=pen.x + x * pen.size / 100, y=pen.y + y * pen.size / 100, size=size * pen.size / 100
    )


def gents(pen: Pen) -> None:
    pen.dot(50, 13, 7)
    pen.fill((41, 23), (59, 23), (59, 57), (41, 57))
    for side in (-1, 1):
        pen.line(5, (50 + 8 * side, 25.5), (50 + 13.5 * side, 29), (50 + 13.5 * side, 53))
        pen.line(8, (50 + 5 * side, 56), (50 + 5 * side, 90))


def ladies(pen: Pen) -> None:
    pen.dot(50, 13, 7)
    pen.fill((42, 23), (58, 23), (57, 38), (66, 67), (34, 67), (43, 38))
    for side in (-1, 1):
        pen.line(5, (50 + 7 * side, 25.5), (50 + 11 * side, 28), (50 + 19 * side, 50))
        pen.line(6.5, (50 + 4.5 * side, 66), (50 + 4.5 * side, 91))


def lift(pen: Pen) -> None:
    for x in (5, 88):
        pen.fill((x, 6), (x + 7, 6), (x + 7, 94), (x, 94))
    pen.line(4, (22, 25), (78, 25), (78, 75), (22, 75), (22, 25))
    gents(_inset(pen, 17, 28, 44))
    ladies(_inset(pen, 39, 28, 44))
    for tip, base in ((3, 18), (97, 82)):
        pen.fill((50, tip), (60, base), (40, base))


def wheelchair(pen: Pen) -> None:
    pen.dot(38, 12, 8)
    pen.line(8, (38, 25), (41, 55), (68, 55), (79, 81), (89, 77))
    pen.line(6, (40, 38), (62, 38))
    pen.arc(6, 41, 67, 25, 15, 240)


def escalator(pen: Pen) -> None:
    upper, lower = arc_points(85, 29, 10, 10, -90, 90), arc_points(15, 79, 10, 10, 90, 270)
    pen.line(5, (26, 69), (70, 19), *upper, (78, 39), (34, 89), *lower, (26, 69))
    pen.dot(38, 17, 6)
    pen.line(11, (38, 31), (38, 50))


def stairs(pen: Pen) -> None:
    pen.line(6, *[(8 + 17 * ((step + 1) // 2), 86 - 18 * (step // 2)) for step in range(10)])


def tickets(pen: Pen) -> None:
    pen.line(3, (24, 52), (24, 8), (48, 8), (48, 20))
    pen.fill((34, 24), (62, 24), (62, 44), (50, 53), (34, 53))
    pen.fill((52, 57), (68, 45), (78, 50), (84, 60), (84, 84), (52, 91))
    pen.fill((87, 56), (96, 56), (96, 88), (87, 88))
    for row, tip in enumerate((14, 8, 13, 24)):
        pen.line(6.5, (tip, 60.5 + 9 * row), (56, 60.5 + 9 * row))


def way_out(pen: Pen) -> None:
    pen.line(5, (24, 30), (10, 30), (10, 88), (90, 88), (90, 30), (76, 30))
    pen.fill((50, 4), (72, 34), (57, 34), (57, 70), (43, 70), (43, 34), (28, 34))


def _character(text: str, font: str, pen: Pen) -> None:
    x, y = pen.x + pen.size / 2, pen.y + 0.86 * pen.size
    pen.canvas.text(x, y, text, pen.size, pen.colour, font, "ms")


SYMBOLS: dict[str, Callable[[Pen], None]] = {
    "coffee": pictograms.cup,
    "escalator": escalator,
    "gents": gents,
    "information": partial(_character, "i", "slab"),
    "ladies": ladies,
    "lift": lift,
    "one": partial(_character, "1", "bold"),
    "tickets": tickets,
    "two": partial(_character, "2", "bold"),
    "wheelchair": wheelchair,
    "other_arrow": pictograms.arrow,
    "other_bicycle": pictograms.bicycle,
    "other_stairs": stairs,
    "other_way_out": way_out,
}


def wall(rng: np.random.Generator, panels: list[str], frame: str) -> Image.Image:
    """A metre of a concourse's side: panels, some of them slatted, between posts and rails."""
    canvas = Canvas(SIDE, SIDE, frame)
    for left, right in pairwise(SIDE * np.array([0, rng.uniform(0.35, 0.65), 1])):
        for top, bottom in pairwise(SIDE * np.array([0, rng.uniform(0.2, 0.4), rng.uniform(0.6, 0.8), 1])):
            colour, gap = shade(str(rng.choice(panels)), rng.uniform(-0.1, 0.1)), rng.uniform(4, 22)
            canvas.rect((left + gap, top + gap / 2, right - gap, bottom - gap / 2), colour)
            for y in np.arange(top + gap, bottom - gap, rng.uniform(14, 40)) if rng.random() < 0.6 else ():
                canvas.rect((left + gap, y, right - gap, y + 4), shade(colour, -0.35))
    return canvas.image()


WALLS = {
    "brick": (["#8a5038", "#74452f", "#5e4a42", "#9c9689"], "#6e6a62"),
    "steel": (["#56585e", "#74777b", "#a2a5a6", "#484a50"], "#8a8c85"),
    "glazed": (["#526062", "#66766f", "#b0b9bc", "#56565c"], "#78797b"),
    "tiled": (["#a2967a", "#7e7562", "#605a50", "#bab4a2"], "#64625f"),
}


def write(folder: Path) -> None:
    margin, inner = SIDE * (1 - FRAME) / 2, SIDE * FRAME * 0.78
    for name, symbol in SYMBOLS.items():
        canvas = Canvas(SIDE, SIDE, BLUE)
        canvas.rect((margin, margin, SIDE - margin, SIDE - margin), None, WHITE, STROKE * SIDE)
        symbol(Pen(canvas, (SIDE - inner) / 2, (SIDE - inner) / 2, inner, WHITE))
        canvas.image().save(folder / f"{name}.png", optimize=True)
    for name, colours in WALLS.items():
        wall(rng_for(name), *colours).save(folder / f"wall_{name}.png", optimize=True)
