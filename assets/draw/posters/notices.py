"""Office notices, and safety and information signs."""

from .. import pictograms, prose
from ..canvas import Canvas
from ..chance import Rng
from ..pictograms import Pen
from .style import LANDSCAPE, PORTRAIT

INK, WHITE = "#1f2024", "#f6f6f2"
MEMOS = (
    ("House rules", "#f1f0ea", "serif"),
    ("Building works", "#dbe6ee", "sans"),
    ("Minutes of the meeting", "#e9e0c8", "mono"),
)
FLYERS = (
    ("BICYCLE FOR SALE", "#efe9b4", pictograms.bicycle),
    ("Running club", "#ecd0d6", pictograms.runner),
)
PLATES = (
    ("FIRST AID", "Kit and eye wash in room 12", "#12874b", WHITE, pictograms.cross, PORTRAIT),
    ("Drinking water", "Refill your bottle here", "#2c8f62", WHITE, pictograms.drop, LANDSCAPE),
    ("ALARM PHONE", "Lift the receiver and dial 0", "#c4282a", WHITE, pictograms.handset, LANDSCAPE),
    ("FLAMMABLE", "Solvent store. No open lights", "#f2c616", INK, pictograms.flame, PORTRAIT),
    ("Guest network", "Ask at the desk for today's code", "#1f5a9e", WHITE, pictograms.waves, LANDSCAPE),
    ("Reception", "Ground floor, past the lifts", "#45484e", WHITE, pictograms.arrow, (1024, 512)),
    ("MIND THE STEP", "Uneven floor ahead", "#f0b429", INK, pictograms.exclamation, LANDSCAPE),
    ("Cycle store", "Rear yard, open 06:00 to 22:00", "#d9dcd6", "#27523c", pictograms.bicycle, LANDSCAPE),
)
ROUNDELS = (
    ("Wear eye protection", "#1b57a5", pictograms.goggles, False),
    ("No food or drink", "#c92a2a", pictograms.cup, True),
    ("Keep locked", "#5b3f8c", pictograms.padlock, False),
    ("No running", "#c92a2a", pictograms.runner, True),
)
DISHES = (
    "Lentil soup", "Leek and potato pie", "Mushroom risotto", "Grilled trout", "Bean chilli",
    "Beetroot salad", "Plum crumble", "Lemon tart", "Filter coffee", "Mint tea",
)  # fmt: skip


def memo(rng: Rng, variant: int) -> Canvas:
    title, paper, font = MEMOS[variant]
    canvas = Canvas(*PORTRAIT, paper)
    canvas.text(60, 85, title, 58, INK, ("serif_bold", "bold", "mono_bold")[variant], "lm", 600)
    canvas.text(60, 140, f"Posted {prose.date(rng)} by the site office", 20, INK, font, "lm")
    canvas.rect((60, 165, 664, 168), INK)
    step = 790 // (6 - variant)
    for number, top in enumerate(range(195, 900, step), 1):
        canvas.text(60, top, f"{number}.", 28, INK, "bold", "la")
        canvas.paragraph((110, top, 664, top + step - 16), prose.notice(rng, 2 + variant), 21, INK, font)
    return canvas


def flyer(rng: Rng, variant: int) -> Canvas:
    title, paper, symbol = FLYERS[variant]
    canvas = Canvas(*PORTRAIT, paper)
    canvas.text(362, 90, title, 84, INK, "slanted", fit=640)
    symbol(Pen(canvas, 172, 160, 380, INK))
    canvas.paragraph((60, 580, 664, 790), prose.notice(rng, 4), 24, INK)
    strips = Canvas(210, 724, paper)
    for y in range(0, 724, 72):
        strips.line([(0, y), (210, y)], "#77756c")
        strips.text(105, y + 36, f"Extension {310 + 47 * variant}", 24, INK)
    canvas.paste(strips.image().rotate(90, expand=True), (0, 814, 724, 1024))
    return canvas


def menu(rng: Rng, variant: int) -> Canvas:
    canvas = Canvas(*PORTRAIT, "#2b302e")
    canvas.rect((0, 0, 724, 1024), None, "#9a7448", 24)
    pictograms.cup(Pen(canvas, 70, 60, 140, "#e8d9a8"))
    canvas.text(440, 140, "Canteen", 110, WHITE, "italic")
    for row, dish in enumerate(DISHES):
        canvas.text(75, 280 + 72 * row, dish, 40, WHITE, "serif", "lm")
        canvas.text(650, 280 + 72 * row, f"{rng.integers(15, 80) / 10:.2f}", 36, "#e8d9a8", "serif", "rm")
    return canvas


def plate(rng: Rng, variant: int) -> Canvas:
    title, detail, paper, ink, symbol, (width, height) = PLATES[variant]
    canvas = Canvas(width, height, paper)
    canvas.rect((20, 20, width - 20, height - 20), None, ink, 4 + 4 * (variant % 3), radius=20)
    if width > height:
        symbol(Pen(canvas, 50, height / 2 - 170, 340, ink))
        left, top = 420.0, height / 2 - 120
    else:
        symbol(Pen(canvas, 132, 70, 460, ink))
        left, top = 60, 640
    room = width - 60 - left
    canvas.text(left + room / 2, top, title, 115, ink, "bold", fit=room)
    canvas.text(left + room / 2, top + 95, detail, 42, ink, fit=room)
    canvas.paragraph((left, top + 160, width - 60, height - 50), prose.notice(rng, 2), 25, ink)
    return canvas


def roundel(rng: Rng, variant: int) -> Canvas:
    title, colour, symbol, forbidden = ROUNDELS[variant]
    canvas = Canvas(*PORTRAIT, WHITE)
    canvas.disc(362, 340, 280, None if forbidden else colour, colour, 48)
    symbol(Pen(canvas, 192, 165, 340, INK if forbidden else WHITE))
    if forbidden:
        canvas.line([(185, 163), (539, 517)], colour, 44)
    canvas.rect((44, 680, 680, 840), colour, radius=16)
    canvas.text(362, 760, title, 80, WHITE, "bold", fit=590)
    canvas.paragraph((50, 870, 674, 1000), prose.notice(rng, 2), 24, INK)
    return canvas
