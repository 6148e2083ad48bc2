"""Symbols for signs and labels, each drawn with a Pen that sets its place, size and colour."""

from dataclasses import dataclass

import numpy as np

from .canvas import Canvas, Points, arc_points
from .colours import Colour


@dataclass
class Pen:
    """Draws in coordinates from 0 to 100 across a square of side `size` with its top left at (x, y)."""

    canvas: Canvas
    x: float
    y: float
    size: float
    colour: Colour

    def _place(self, points: Points) -> np.ndarray:
        return np.reshape(list(points), (-1, 2)) * self.size / 100 + (self.x, self.y)

    def line(self, width: float, *points: tuple[float, float]) -> None:
        self.canvas.line(self._place(points), self.colour, width * self.size / 100)

    def arc(self, width: float, x: float, y: float, r: float, start: float = 0, end: float = 360) -> None:
        self.line(width, *arc_points(x, y, r, r, start, end))

    def fill(self, *points: tuple[float, float]) -> None:
        self.canvas.polygon(self._place(points), self.colour)

    def dot(self, x: float, y: float, r: float) -> None:
        self.fill(*arc_points(x, y, r, r))


def runner(pen: Pen) -> None:
    pen.dot(64, 12, 9)
    pen.line(15, (55, 31), (44, 55))
    pen.line(8, (53, 27), (34, 27), (23, 41))
    pen.line(8, (58, 30), (69, 45), (85, 42))
    pen.line(10, (45, 56), (63, 69), (60, 92), (69, 93))
    pen.line(10, (43, 56), (33, 76), (10, 78))


def door(pen: Pen) -> None:
    pen.line(5, (20, 96), (20, 4), (80, 4), (80, 96))
    pen.fill((46, 16), (80, 4), (80, 96), (46, 84))
    pen.line(3, (38, 50), (46, 50))


def arrow(pen: Pen) -> None:
    pen.fill((2, 39), (60, 39), (36, 14), (63, 14), (98, 50), (63, 86), (36, 86), (60, 61), (2, 61))


def extinguisher(pen: Pen) -> None:
    pen.dot(52, 38, 15)
    pen.fill((37, 38), (67, 38), (67, 50), (37, 50))
    pen.fill((37, 50), (43, 50), (43, 74), (37, 74))
    pen.fill((61, 50), (67, 50), (67, 74), (61, 74))
    pen.fill((37, 74), (67, 74), (67, 97), (37, 97))
    for y in (56, 62, 68):
        pen.line(2, (47, y), (57, y))
    pen.line(8, (52, 24), (52, 13))
    pen.line(4, (74, 3), (52, 12), (75, 17))
    pen.line(4, (52, 15), (36, 15), (26, 22), (22, 34), (22, 50))
    pen.fill((19, 50), (25, 50), (30, 76), (14, 76))


def flame(pen: Pen) -> None:
    left = [(40, 96), (22, 84), (15, 64), (22, 40), (31, 54), (36, 28), (54, 3)]
    right = [(57, 26), (67, 44), (76, 30), (86, 60), (80, 83), (61, 96)]
    pen.fill(*left, *right, (65, 80), (57, 70), (51, 54), (44, 72), (37, 80))


def bolt(pen: Pen) -> None:
    pen.fill((50, 0), (70, 0), (51, 38), (73, 31), (53, 77), (64, 75), (42, 100), (36, 70), (45, 77),
             (54, 49), (29, 56))  # fmt: skip


def cross(pen: Pen) -> None:
    pen.fill((36, 8), (64, 8), (64, 92), (36, 92))
    pen.fill((8, 36), (92, 36), (92, 64), (8, 64))


def exclamation(pen: Pen) -> None:
    pen.fill((39, 6), (61, 6), (55, 66), (45, 66))
    pen.dot(50, 85, 10)


def cup(pen: Pen) -> None:
    pen.fill((16, 38), (72, 38), (68, 72), (58, 82), (30, 82), (20, 72))
    pen.arc(6, 73, 55, 12, -90, 110)
    pen.line(5, (10, 90), (82, 90))
    for x in (30, 44, 58):
        pen.line(3, (x, 30), (x + 4, 22), (x - 2, 15), (x + 2, 7))


def waves(pen: Pen) -> None:
    pen.dot(50, 80, 8)
    for radius in (24, 42, 60):
        pen.arc(9, 50, 80, radius, 225, 315)


def bicycle(pen: Pen) -> None:
    pen.arc(4, 21, 65, 18)
    pen.arc(4, 79, 65, 18)
    pen.line(4, (38, 38), (21, 65), (48, 65), (69, 38), (38, 38), (48, 65))
    pen.line(4, (79, 65), (65, 26), (75, 24))
    pen.line(5, (30, 30), (43, 30))


def drop(pen: Pen) -> None:
    pen.fill((50, 3), *arc_points(50, 65, 30, 30, -30, 210))


def goggles(pen: Pen) -> None:
    pen.arc(7, 27, 55, 18)
    pen.arc(7, 73, 55, 18)
    pen.line(6, (45, 50), (55, 50))
    pen.line(5, (9, 52), (18, 22), (28, 22))
    pen.line(5, (91, 52), (82, 22), (72, 22))


def padlock(pen: Pen) -> None:
    pen.line(9, (31, 46), *arc_points(50, 28, 19, 19, 180, 360), (69, 46))
    pen.fill((18, 46), (82, 46), (82, 92), (18, 92))


def handset(pen: Pen) -> None:
    pen.arc(13, 78, 22, 58, 95, 175)
    pen.line(20, (24, 18), (30, 32))
    pen.line(20, (68, 70), (82, 76))


def triangle(pen: Pen) -> None:
    pen.line(6, (50, 7), (96, 88), (4, 88), (50, 7))
