"""Posters that are mostly picture: events, art prints and landscapes."""

from .. import prose, scenery
from ..canvas import Canvas
from ..chance import Rng
from . import motifs, style
from .style import LANDSCAPE, PORTRAIT

EVENTS = (
    ("JAZZ NIGHT", "Three trios and a late session", motifs.rings, style.NIGHT, "bold"),
    ("Design Week", "Talks, studios and open workshops", motifs.quarter_circles, style.CREAM, "bold"),
    ("Plant Swap", "Bring a cutting, take one home", motifs.ferns, style.MOSS, "italic"),
    ("RECORD FAIR", "Forty stalls of vinyl and tape", motifs.sunburst, style.ORANGE, "slanted"),
    ("Ocean Lectures", "What the deep currents carry", motifs.swell, style.SEA, "serif_bold"),
    ("HACK DAY", "Build a robot before sunrise", motifs.halftone, style.MAGENTA, "mono_bold"),
    ("Chamber Music", "Quartets by candlelight", motifs.flow_lines, style.BLUSH, "serif"),
    ("SHORT FILMS", "Twelve stories in two hours", motifs.shards, style.STONE, "slab"),
)
PRINTS = (
    ("Composition with corners", motifs.blocks, style.PRIMARY, PORTRAIT),
    ("Night wind", motifs.flow_lines, style.NIGHT, LANDSCAPE),
    ("Strata", motifs.swell, style.CREAM, LANDSCAPE),
    ("Pebbles", motifs.rings, style.STONE, (1024, 1024)),
    ("Sea glass", motifs.shards, style.SEA, PORTRAIT),
    ("Tiled garden", motifs.quarter_circles, style.BLUSH, (1024, 1024)),
)
VIEWS = (
    ("Walk the high trails", scenery.hills, "day", LANDSCAPE),
    ("City after dark", scenery.town, "dusk", PORTRAIT),
    ("Morning in the forest", scenery.hills, "mist", PORTRAIT),
    ("Autumn by rail", scenery.hills, "autumn", LANDSCAPE),
    ("The old quarter", scenery.town, "winter", LANDSCAPE),
)


def event(rng: Rng, variant: int) -> Canvas:
    title, subtitle, motif, palette, font = EVENTS[variant]
    wide = variant % 4 == 3
    canvas = Canvas(*(LANDSCAPE if wide else PORTRAIT), palette.paper)
    art = Canvas(*((470, 724) if wide else (724, 610)), palette.paper)
    motif(rng, art, palette)
    art_top, top = (0, 150) if wide else ((0, 630), (414, 30), (0, 630))[variant % 4]
    canvas.paste(art.image(), (0, art_top, art.width, art_top + art.height))
    left, right = 510 if wide else 44, canvas.width - 44
    canvas.text(left, top + 95, title, 104, palette.ink, font, "ls", right - left)
    canvas.text(left, top + 150, subtitle, 34, palette.ink, "sans", "ls", right - left)
    canvas.rect((left, top + 175, right, top + 180), palette.accents[0])
    when = f"{prose.date(rng)}, {rng.integers(14, 21)}:30 · {prose.place(rng)} Hall"
    canvas.text(left, top + 225, when, 30, palette.ink, "bold", "ls", right - left)
    canvas.paragraph(
        (left, top + 250, right, top + (480 if wide else 365)), prose.notice(rng, 3), 19, palette.ink
    )
    return canvas


def art_print(rng: Rng, variant: int) -> Canvas:
    title, motif, palette, (width, height) = PRINTS[variant]
    canvas, art = Canvas(width, height, "#ecebe6"), Canvas(width - 100, height - 170, palette.paper)
    motif(rng, art, palette)
    canvas.paste(art.image(), (50, 50, width - 50, height - 120))
    canvas.text(50, height - 85, title, 38, "#333333", "italic", "lm")
    credit = f"Screen print {rng.integers(1, 80)} of 80 · {prose.place(rng)} Gallery"
    canvas.text(50, height - 48, credit, 18, "#555555", anchor="lm")
    return canvas


def landscape(rng: Rng, variant: int) -> Canvas:
    title, view, mood, (width, height) = VIEWS[variant]
    _, pale, dark = scenery.MOODS[mood]
    paper, ink = (dark, pale) if variant % 2 else ("#efece2", dark)
    canvas = Canvas(width, height, paper)
    canvas.paste(view(rng, width - 48, height - 164, mood), (24, 24, width - 24, height - 140))
    canvas.text(width / 2, height - 90, title.upper(), 56, ink, "serif_bold", fit=width - 80)
    route = " · ".join(prose.place(rng) for _ in range(4))
    canvas.text(width / 2, height - 40, route, 21, ink, fit=width - 80)
    return canvas
