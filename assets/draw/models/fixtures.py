"""Things fixed to a wall. They are built with their back at x = 0."""

import numpy as np

from ..canvas import Canvas, arc_points
from ..chance import Rng, pick
from ..materials import speckled, wood
from .model import Model
from .parts import BIRCH, BLACK, OAK, STEEL, WALNUT, WHITE, book_row, frame, printed_page, spines
from .solids import box, cylinder, disc, lathe, sphere, tube


def clock(rng: Rng) -> Model:
    dial = Canvas(440, 440, "#f2f1ec")
    for minute in range(60):
        way = np.array([np.sin(minute * np.pi / 30), -np.cos(minute * np.pi / 30)])
        dial.line([220 + 196 * way, 220 + 210 * way], BLACK, 2 if minute % 5 else 6)
        if minute % 5 == 0:
            x, y = 220 + 162 * way
            dial.text(x, y, str(minute // 5 or 12), 46, BLACK)
    for tip, colour, width in (((135, 165), BLACK, 12), ((352, 125), BLACK, 8), ((180, 395), "#b92b27", 3)):
        dial.line([(220, 220), tip], colour, width)
    rim = lathe([(0, 0), (0.15, 0), (0.15, 0.034), (0.143, 0.04), (0.136, 0.034), (0.136, 0.02)], BLACK, 40)
    model = Model("fixture", 0.6, elevation=2.15).add(rim.turned(y=90), "box")
    return model.add(disc(0.137, dial.image(), 40).moved(0.022))


def whiteboard(rng: Rng) -> Model:
    board, blue, red = Canvas(980, 680, "#eff1f0"), "#2a4a94", "#b23a34"
    notes = (
        "Thursday review",
        "1. calibrate the rig",
        "2. order new lenses",
        "3. write up the trials",
        "z = f b / d",
    )
    for row, note in enumerate(notes):
        board.text(55 + rng.uniform(0, 20), 70 + 64 * row, note, 44, blue if row else BLACK, "italic", "lm")
    for x, word in ((540, "sense"), (690, "plan"), (840, "act")):
        board.line(arc_points(x, 130, 55, 38) + rng.normal(0, 0.5, (64, 2)), BLACK, 3)
        board.text(x, 128, word, 34, BLACK, "italic")
    for x in (598, 748):
        board.line([(x, 130), (x + 34, 131), (x + 24, 122)], red, 3)
    time = np.linspace(0, 1, 90)
    board.line([(500, 290), (503, 600), (920, 596)], BLACK, 3)
    board.line(np.column_stack([503 + 400 * time, 430 + 168 * np.exp(-4 * time) * np.cos(17 * time)]), red, 4)
    board.text(780, 350, "settles in 0.2 s?", 34, "#2f7350", "italic")
    for x, y in rng.uniform((60, 430), (330, 560), (3, 2)):
        board.rect((x, y, x + 62, y + 62), "#ece08a")
    model = Model("fixture", 6, atlas_size=1024, elevation=1.05).add(
        frame(0.02, 1.2, 0.85, 0.018, STEEL), "box"
    )
    model.add(box((0, 0.012), 1.164, (0.018, 0.832), WHITE, front=board.image()))
    model.add(box((0.02, 0.07), 0.5, (0, 0.01), STEEL))
    for y, colour in ((-0.2, blue), (0, red)):
        model.add(tube([(0.045, y, 0.018), (0.05, y + 0.13, 0.018)], 0.008, colour))
    return model


def pin_board(rng: Rng) -> Model:
    model = Model("fixture", 2, atlas_size=1024, elevation=1.2)
    model.add(frame(0.022, 0.9, 0.6, 0.025, wood(rng, BIRCH)), "box")
    model.add(box((0, 0.01), 0.85, (0.025, 0.575), OAK, front=speckled(rng, "#b08a5e", 0.09, 512)))
    for column, row in np.ndindex(4, 2):
        page = printed_page(rng, pick(rng, ("#f1f0ea", "#f1f0ea", "#ebe4b0", "#d2e0e8")))
        note = box(0.002, 0.148, 0.21, WHITE, front=page) + sphere(0.006, "#b23a34", 6).moved(0.004, 0, 0.098)
        y, z = rng.normal((0.2 * column - 0.3, 0.17 + 0.26 * row), 0.008)
        model.add(note.turned(x=rng.normal(0, 3)).moved(0.013, y, z))
    return model


def radiator(rng: Rng) -> Model:
    model = Model("fixture", 18, atlas_size=128, elevation=0.12).collide("box", (0, 0.11), 0.96, (0, 0.58))
    for y in np.linspace(-0.45, 0.45, 16):
        model.add(box((0.02, 0.11), 0.042, (0, 0.58), "#e2e0d8", 0.018).moved(y=y))
    for z in (0.05, 0.53):
        model.add(tube([(0.06, y, z) for y in (-0.48, 0, 0.5)], 0.018, "#bdbbb4"))
        model.add(box((0, 0.05), 0.8, (z - 0.01, z + 0.01), "#8d8c88"))
    return model.add(tube([(0.06, 0.5, 0.53), (0.06, 0.57, 0.53)], 0.024, WHITE))


def _wall_shelf(rng: Rng, colour: str, width: float, elevation: float) -> Model:
    model = Model("fixture", 4, elevation=elevation)
    model.add(box((0, 0.28), width, (0.14, 0.165), wood(rng, colour), 0.003), "box")
    for y in (0.14 - width / 2, width / 2 - 0.14):
        model.add(box((0, 0.008), 0.025, (0, 0.14), BLACK).moved(y=y))
        model.add(tube([(0.01, y, 0.015), (0.22, y, 0.14)], 0.007, BLACK, 6))
    return model


def wall_shelf(rng: Rng) -> Model:
    return _wall_shelf(rng, OAK, 1.0, 1.0).carry((0.01, 0.27), 0.96, 0.165, 0.4)


def wall_shelf_books(rng: Rng) -> Model:
    model = _wall_shelf(rng, WALNUT, 0.9, 1.45).carry((0.01, 0.27), (-0.08, 0.43), 0.165, 0.4)
    return model.add(book_row(rng, spines(rng, 8), 0.32, 0.24).moved(0.02, -0.43, 0.165), "box")


def light_switch(rng: Rng) -> Model:
    model = Model("fixture", 0.1, atlas_size=128, elevation=1.05)
    model.add(box((0, 0.009), 0.085, (0, 0.085), WHITE, 0.003), "box")
    model.add(box((0.009, 0.01), 0.06, (0.0125, 0.0725), "#8d8c88"))
    for y in (-0.0145, 0.0145):
        model.add(box(0.007, 0.027, 0.056, "#f4f3ee", 0.001).turned(y=300 * y).moved(0.011, y, 0.0425))
    return model


def socket(rng: Rng) -> Model:
    model = Model("fixture", 0.1, atlas_size=256, elevation=0.3)
    model.add(box((0, 0.01), 0.155, 0.085, WHITE, 0.003), "box")
    for y in (-0.036, 0.036):
        model.add(cylinder(0.021, 0.009, 0.011, "#c4c3bd").turned(y=90).moved(y=y))
        for pin in (-0.0095, 0.0095):
            model.add(disc(0.003, BLACK, 8).moved(0.012, y + pin))
    return model


BUILDERS = (clock, whiteboard, pin_board, radiator, wall_shelf, wall_shelf_books, light_switch, socket)
