"""Abstract pictures. Each fills the canvas it is given."""

import numpy as np

from ..canvas import Box, Canvas, arc_points
from ..chance import Rng, pick
from ..colours import mix
from ..materials import noise
from .style import Palette


def quarter_circles(rng: Rng, canvas: Canvas, palette: Palette) -> None:
    side = canvas.width / rng.integers(4, 7)
    for column, row in np.ndindex(7, 9):
        back, front = rng.choice([palette.paper, *palette.accents], 2, replace=False)
        canvas.rect((column * side, row * side, (column + 1) * side, (row + 1) * side), back)
        corner = int(rng.integers(4))
        x, y = (np.array([(0, 0), (1, 0), (1, 1), (0, 1)][corner]) + np.array([column, row])) * side
        canvas.polygon([(x, y), *arc_points(x, y, side, side, 90 * corner, 90 * corner + 90)], front)


def rings(rng: Rng, canvas: Canvas, palette: Palette) -> None:
    for x, y, size in rng.random((13, 3)):
        for radius in np.arange(50 + 130 * size, 4, -rng.uniform(9, 22)):
            canvas.disc(
                x * canvas.width, y * canvas.height, radius, pick(rng, palette.accents), palette.paper, 2
            )


def flow_lines(rng: Rng, canvas: Canvas, palette: Palette) -> None:
    headings = noise(rng, 128, 16)
    for start in rng.random((420, 2)) * (canvas.width, canvas.height):
        path = [start]
        for _ in range(rng.integers(10, 45)):
            column, row = (path[-1] // 8).astype(int) % 128
            path.append(
                path[-1] + 5 * np.array([np.cos(headings[row, column]), np.sin(headings[row, column])])
            )
        canvas.line(path, pick(rng, palette.accents), pick(rng, (1.5, 2, 4, 9)))


def swell(rng: Rng, canvas: Canvas, palette: Palette) -> None:
    xs, field = np.linspace(0, canvas.width, 256), noise(rng, 256, 14, 5)
    for row, level in enumerate(np.linspace(40, canvas.height, 34)):
        crest = np.column_stack([xs, level + 22 * field[2 * row]])
        colour = mix(palette.paper, pick(rng, palette.accents), rng.uniform(0.4, 1))
        canvas.polygon([(0, canvas.height), *crest, (canvas.width, canvas.height)], colour)
        canvas.line(crest, palette.paper, 2)


def blocks(rng: Rng, canvas: Canvas, palette: Palette) -> None:
    boxes: list[Box] = [(0, 0, canvas.width, canvas.height)]
    for _ in range(26):
        left, top, right, bottom = boxes.pop(0)
        x, y = np.array([left, top]) + rng.uniform(0.25, 0.75) * np.array([right - left, bottom - top])
        if right - left > bottom - top:
            boxes += [(left, top, x, bottom), (x, top, right, bottom)]
        else:
            boxes += [(left, top, right, y), (left, y, right, bottom)]
    for box in boxes:
        canvas.rect(box, pick(rng, (*palette.accents, *[palette.paper] * 4)), palette.ink, 4)


def ferns(rng: Rng, canvas: Canvas, palette: Palette) -> None:
    for root in np.linspace(0.15, 0.85, 7):
        point, heading = np.array([root * canvas.width, canvas.height]), rng.normal(-np.pi / 2, 0.15)
        colour, bend, step = pick(rng, palette.accents), rng.normal(0, 0.025), rng.uniform(0.018, 0.034)
        for length in np.linspace(85, 8, 28):
            tip = point + step * canvas.height * np.array([np.cos(heading), np.sin(heading)])
            canvas.line(np.array([point, tip]), colour, 3)
            for angle in (heading - 1.1, heading + 1.1):
                turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
                canvas.polygon(arc_points(length / 2, 0, length / 2, length / 13) @ turn + tip, colour)
            point, heading = tip, heading + bend


def sunburst(rng: Rng, canvas: Canvas, palette: Palette) -> None:
    x, y = rng.uniform(0.3, 0.7, 2) * (canvas.width, canvas.height)
    for angle in range(0, 360, 10):
        ray = arc_points(x, y, 1200, 1200, angle, angle + rng.uniform(3, 8))
        canvas.polygon([(x, y), *ray], pick(rng, palette.accents))
    canvas.disc(x, y, 150, palette.ink)
    for radius in range(56, 145, 7):
        canvas.disc(x, y, radius, None, palette.paper, 1)
    canvas.disc(x, y, 42, palette.accents[0])


def halftone(rng: Rng, canvas: Canvas, palette: Palette) -> None:
    for offset, colour in zip((0, 10), palette.accents, strict=False):
        for (row, column), value in np.ndenumerate(noise(rng, 52, 4)):
            if value > -0.8:
                canvas.disc(20 * column + offset, 20 * row + offset, min(10, 4.5 + 4 * value), colour)


def shards(rng: Rng, canvas: Canvas, palette: Palette) -> None:
    for reach in np.geomspace(260, 25, 90):
        centre = rng.random(2) * (canvas.width, canvas.height)
        colour = mix(pick(rng, palette.accents), palette.paper, rng.uniform(0, 0.5))
        canvas.polygon(centre + rng.uniform(-reach, reach, (3, 2)), colour)
