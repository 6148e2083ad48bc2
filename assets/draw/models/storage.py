"""Shelves and cabinets that stand against a wall."""

from itertools import pairwise

import numpy as np

from ..chance import Rng
from ..colours import shade
from ..materials import speckled, wood
from .model import Model
from .parts import BIRCH, BLACK, OAK, PAPER, WALNUT, book_row, label, legs, pull, spines
from .solids import box

BOARD = 0.02


def _bookcase(rng: Rng, colour: str, width: float, shelves: int, open_shelf: int) -> Model:
    """Full of books but for half of shelf number `open_shelf`."""
    model, timber, books = (
        Model("furniture", 20 * shelves, atlas_size=1024),
        wood(rng, colour),
        spines(rng, 16),
    )
    levels, inner = 0.08 + 0.33 * np.arange(shelves + 1), width / 2 - BOARD
    top = float(levels[-1])
    for side in (-1, 1):
        model.add(box((0, 0.32), (side * inner, side * width / 2), (0, top - BOARD), timber), "box")
    model.add(box((0, 0.32), width, (top - BOARD, top), timber), "box")
    model.add(box((0, 0.01), 2 * inner, (0, top - BOARD), timber, front=shade(colour, -0.55)), "box")
    model.add(box((0.28, 0.295), 2 * inner, (0, 0.06), timber))
    for number, z in enumerate(levels[:-1]):
        model.add(box((0.01, 0.315), 2 * inner, (z - BOARD, z), timber), "box")
        filled = inner if number == open_shelf else 2 * inner * rng.uniform(0.8, 1)
        model.add(book_row(rng, books, filled - 0.005, 0.28).moved(0.09, 0.003 - inner, z), "box")
    model.carry((0.03, 0.31), (0.01, inner - 0.01), levels[open_shelf], 0.3)
    return model.carry((0.01, 0.31), width - 0.04, top)


def bookcase_low(rng: Rng) -> Model:
    return _bookcase(rng, OAK, 1.0, 3, open_shelf=2)


def bookcase_wide(rng: Rng) -> Model:
    return _bookcase(rng, WALNUT, 1.3, 2, open_shelf=1)


def bookcase_tall(rng: Rng) -> Model:
    return _bookcase(rng, BIRCH, 0.8, 5, open_shelf=3)


def open_shelves(rng: Rng) -> Model:
    model, board, levels = Model("furniture", 16), wood(rng, BIRCH), (0.12, 0.56, 1.0)
    for x, y in np.ndindex(2, 2):
        model.add(box(0.03, 0.03, (0, 1.01), "#585c61").moved(0.37 * x - 0.185, 1.1 * y - 0.55), "box")
    for z, above in pairwise((*levels, 1.53)):
        model.add(box(0.39, 1.12, (z - 0.03, z), board), "box").carry(0.36, 1.04, z, above - z - 0.035)
    return model


def sideboard(rng: Rng) -> Model:
    model, timber = Model("furniture", 38), wood(rng, WALNUT, 384)
    model.add(legs(0.32, 1.26, 0.16, (0.013, 0.022), BLACK), "box")
    model.add(box(0.42, 1.4, (0.16, 0.8), timber, 0.005), "box")
    for y in (-0.455, 0, 0.455):
        model.add(box((0.21, 0.226), 0.445, (0.185, 0.775), "#d9d5c9", 0.003).moved(y=y))
        model.add(pull(0.12).moved(0.226, y, 0.7))
    return model.carry(0.39, 1.36, 0.8)


def filing_cabinet(rng: Rng) -> Model:
    model, steel = Model("furniture", 35), speckled(rng, "#9fa4a6", 0.008)
    model.add(box(0.55, 0.46, (0, 1.02), steel, 0.004, front="#5b5f61"), "box")
    for z, letters in ((0.06, "R – Z"), (0.375, "I – Q"), (0.69, "A – H")):
        model.add(box((0.275, 0.29), 0.44, (z, z + 0.305), steel, 0.003))
        model.add(box((0.29, 0.293), 0.1, (z + 0.21, z + 0.25), BLACK, front=label(letters, PAPER, BLACK)))
        model.add(pull(0.14).moved(0.29, 0, z + 0.16))
    return model.carry(0.52, 0.43, 1.02)


def lab_cabinet(rng: Rng) -> Model:
    model = Model("furniture", 45).add(box(0.42, 0.96, (0, 0.09), BLACK), "box")
    model.add(box(0.48, 1.0, (0.09, 0.87), "#c8cac8"), "box")
    model.add(box((-0.24, 0.28), 1.03, (0.87, 0.9), speckled(rng, "#7d7f80", 0.05, 384), 0.004), "box")
    for bottom, top, y in ((0.1, 0.86, -0.248), (0.1, 0.42, 0.248), (0.43, 0.66, 0.248), (0.67, 0.86, 0.248)):
        model.add(box((0.24, 0.258), 0.485, (bottom, top), "#5d7b93", 0.003).moved(y=y))
        model.add(pull(0.16).moved(0.258, y, top - 0.06))
    return model.carry((-0.22, 0.26), 0.99, 0.9)


BUILDERS = (bookcase_low, bookcase_wide, bookcase_tall, open_shelves, sideboard, filing_cabinet, lab_cabinet)
