"""Tables, calendars and test charts."""

import numpy as np

from .. import prose, scenery
from ..canvas import Canvas, arc_points
from ..chance import Rng, pick
from ..colours import shade
from .style import LANDSCAPE, PORTRAIT

INK = "#24262b"


def timetable(rng: Rng, variant: int) -> Canvas:
    title, paper, band = (("Bus 47 · Weekdays", "#f2f1ec", "#8f2a35"), ("Departures", "#ecd873", INK))[
        variant
    ]
    canvas = Canvas(*PORTRAIT, paper)
    canvas.rect((0, 0, 724, 115), band)
    canvas.text(36, 58, title, 58, paper, "bold", "lm")
    minutes = 360 + rng.integers(35, 150, 6).cumsum()
    for row, y in enumerate(range(150, 920, 32)):
        canvas.rect((30, y - 16, 694, y + 16), shade(paper, -0.08 * (row % 2)))
        canvas.text(38, y, prose.place(rng), 19, INK, "bold", "lm")
        minutes += rng.integers(2, 9)
        for column, time in enumerate(minutes):
            canvas.text(255 + 80 * column, y, f"{time // 60:02}:{time % 60:02}", 19, INK, "mono")
    canvas.paragraph((36, 940, 690, 1005), prose.notice(rng, 2), 16, INK)
    return canvas


def rota(rng: Rng, variant: int) -> Canvas:
    canvas = Canvas(*LANDSCAPE, "#f1f1ee")
    canvas.text(512, 52, "Seminar room bookings", 48, INK, "bold")
    subjects = ("Optics", "Control", "Statistics", "Robotics", "Writing", "Circuits", "Algebra", "Choir")
    for column, row in np.ndindex(5, 8):
        x, y = 110 + 178 * column, 145 + 69 * row
        colour = pick(rng, ("#cfe0ee", "#f1dcc0", "#d5e6c8", "#e6d2e4", None))
        canvas.rect((x, y, x + 178, y + 69), colour, "#888888")
        if colour:
            canvas.text(x + 10, y + 22, pick(rng, subjects), 22, INK, "bold", "lm")
            canvas.text(x + 10, y + 50, f"Group {rng.integers(1, 30)}", 17, INK, anchor="lm")
    for column, day in enumerate(prose.DAYS[:5]):
        canvas.text(199 + 178 * column, 120, day, 26, INK)
    for row in range(8):
        canvas.text(60, 180 + 69 * row, f"{9 + row}:00", 22, INK)
    return canvas


def calendar(rng: Rng, variant: int) -> Canvas:
    canvas = Canvas(*(PORTRAIT, LANDSCAPE)[variant], "#f3f1ea")
    top = (470, 20)[variant]
    if top > 100:
        canvas.paste(scenery.hills(rng, 724, top, "dusk"), (0, 0, 724, top))
    canvas.text(36, top + 52, ("October", "March")[variant], 68, "#35506e", "slab", "lm")
    width, height = (canvas.width - 72) / 7, (canvas.height - top - 170) / 5
    for column, weekday in enumerate(prose.DAYS):
        canvas.text(36 + (column + 0.5) * width, top + 118, weekday, 21, INK, "bold")
    for day in range(1, 32):
        row, column = divmod(day + 2 * variant, 7)
        x, y = 36 + column * width, top + 140 + row * height
        canvas.rect((x, y, x + width, y + height), None, "#a5a5a0")
        canvas.text(x + 8, y + 6, str(day), 28, "#b5352e" if column == 6 else INK, anchor="la")
        if rng.random() < 0.3:
            note = pick(rng, ("Review", "Delivery", "Audit", "Day off", "Demo"))
            canvas.text(x + width / 2, y + 0.75 * height, note, 22, "#24479a", "italic")
    return canvas


def eye_chart(rng: Rng, variant: int) -> Canvas:
    canvas, y = Canvas(560, 1024, "#f4f3ee"), 40.0
    for row, size in enumerate(np.geomspace(190, 16, 10)):
        letters = " ".join(rng.choice(list("CDEFHKNPRUVZ"), min(row + 1, 8), replace=False))
        canvas.text(270, y + size / 2, letters, size, INK, "slab", fit=440)
        canvas.text(530, y + size / 2, str(row + 1), 16, INK)
        y += size + 20
    return canvas


def test_card(rng: Rng, variant: int) -> Canvas:
    canvas = Canvas(*LANDSCAPE, "#b9b9b7")
    for angle in range(0, 360, 10):
        canvas.polygon([(270, 300), *arc_points(270, 300, 230, 230, angle, angle + 5)], INK)
    for column, row in np.ndindex(5, 5):
        red, green, blue = rng.integers(50, 225, 3).tolist()
        x, y = 545 + 90 * column, 75 + 90 * row
        canvas.rect((x, y, x + 82, y + 82), (red, green, blue), INK, 3)
    for step in range(12):
        canvas.rect((40 + 79 * step, 565, 119 + 79 * step, 640), shade("black", step / 11))
        canvas.text(80 + 79 * step, 660, str(round(255 * step / 11)), 18, INK, "mono")
    canvas.text(512, 36, "CAMERA TEST CARD · FOCUS, COLOUR AND TONE", 26, INK, "mono_bold")
    return canvas
