"""Parts and printed matter that several models share."""

import numpy as np
from PIL import Image

from .. import prose
from ..canvas import Box, Canvas
from ..chance import Rng, pick, shuffled
from ..colours import Colour, shade
from ..materials import noise, tinted
from .shape import Paint, Shape
from .solids import box, curve, cylinder, lathe, tube

STEEL, BLACK, WHITE, PAPER = "#b4b7ba", "#26272a", "#ecebe6", "#e9e5d8"
OAK, BIRCH, WALNUT = "#b48f60", "#d6c09a", "#6f4e36"
BINDINGS = ("#7d3530", "#2f4a68", "#d8cfb8", "#3f5c48", "#33343a", "#b5894a", "#8794a0", "#e4e1d8", "#694a5e")
TITLES = (
    "Optics", "Linear Algebra", "Field Notes", "Control", "Atlas", "Signals", "Mechanics", "Wild Flowers",
    "Statistics", "Circuits", "Short Stories", "Geometry", "Materials", "The Coast", "Numerics", "Dictionary",
)  # fmt: skip


def label(text: str, paper: Colour, ink: Colour, width: int = 256, height: int = 96) -> Image.Image:
    canvas = Canvas(width, height, paper)
    canvas.text(width / 2, height / 2, text, 0.55 * height, ink, "bold", fit=0.85 * width)
    return canvas.image()


def printed_page(rng: Rng, paper: Colour = "#f1f0ea") -> Image.Image:
    canvas = Canvas(256, 360, paper)
    canvas.text(22, 34, pick(rng, TITLES), 26, BLACK, "bold", "lm", 210)
    canvas.paragraph((22, 66, 236, 340), prose.notice(rng, 7), 12, BLACK)
    return canvas.image()


def barcode(rng: Rng, canvas: Canvas, area: Box) -> None:
    left, top, right, bottom = area
    canvas.rect(area, "white")
    for x in np.arange(left + 8, right - 10, 5):
        canvas.rect((x, top + 6, x + pick(rng, (0.5, 1, 2.5)), bottom - 6), "black")


def page_edges(rng: Rng) -> Image.Image:
    return tinted(PAPER, 0.04 * noise(rng, 96, 0.6, 30))


def spines(rng: Rng, count: int) -> list[tuple[Colour, Image.Image]]:
    """The cloth colour and the upright spine of `count` different books."""
    books: list[tuple[Colour, Image.Image]] = []
    for title, cloth in zip(shuffled(rng, TITLES)[:count], shuffled(rng, BINDINGS) * 2, strict=False):
        canvas, ink = Canvas(300, 48, cloth), BLACK if int(cloth[1:3], 16) > 0x90 else "#e3d5a8"
        canvas.text(140, 24, title, 25, ink, pick(rng, ("serif_bold", "sans", "slab")), fit=180)
        for x in (14, 22, 252, 284)[: rng.integers(5)]:
            canvas.rect((x, 0, x + 3, 48), ink)
        books.append((cloth, canvas.image().rotate(-90, expand=True)))
    return books


def book_row(
    rng: Rng, books: list[tuple[Colour, Image.Image]], width: float, tallest: float, radius: float = 0
) -> Shape:
    """Upright books from y = 0 to at most `width`, with their backs at x = 0."""
    row, y = Shape(), 0.0
    while y + (thickness := rng.uniform(0.02, 0.045)) < width:
        cloth, spine = pick(rng, books)
        height = tallest * rng.uniform(0.72, 1)
        row += box(
            (0, 0.72 * height), (y, y + thickness - 0.001), (0, height), cloth, radius, front=spine, top=PAPER
        )
        y += thickness
    return row


def pull(length: float) -> Shape:
    """A level bow handle on the plane x = 0."""
    half = length / 2
    path = [
        (0, -half),
        (0.018, -half),
        (0.026, 0.008 - half),
        (0.026, half - 0.008),
        (0.018, half),
        (0, half),
    ]
    return tube([(x, y, 0) for x, y in path], 0.005, STEEL, 6)


def frame(depth: float, width: float, height: float, bar: float, paint: Paint, sill: bool = True) -> Shape:
    """A rectangular frame that stands on z = 0 with its back at x = 0."""
    inner = width / 2 - bar
    shape = box((0, depth), 2 * inner, (height - bar, height), paint)
    for side in (-1, 1):
        shape += box((0, depth), (side * inner, side * width / 2), (0, height), paint)
    return shape + box((0, depth), 2 * inner, (0, bar), paint) if sill else shape


def legs(depth: float, width: float, height: float, radii: tuple[float, float], paint: Paint) -> Shape:
    """Four round legs at the corners of a rectangle; radii at the foot and at the top."""
    leg = tube([(0, 0, z) for z in np.linspace(0, height, 3)], radii, paint)
    return sum((leg.moved(x * depth / 2, y * width / 2) for x in (-1, 1) for y in (-1, 1)), Shape())


def flowerpot(radius: float, height: float, paint: Paint) -> Shape:
    wall = [(0, 0), (0.72, 0), (0.93, 0.8), (1, 0.8), (1, 1), (0.88, 1), (0.86, 0.85)]
    soil = cylinder(0.87 * radius, 0.8 * height, 0.88 * height, "#3b2d22", 24)
    return lathe(np.multiply(wall, (radius, height)), paint, 24) + soil


def leaf(length: float, width: float, paint: Paint, droop: float = 0.3) -> Shape:
    """A thin closed blade from the origin along +x, arching down at its tip."""
    outline = curve([(0, 0), (0.4, 0.2), (0.5, 0.45), (0.3, 0.8), (0, 1)], 7)
    blade = lathe(outline, paint, 4).scaled(0.06 * width, width, length).turned(y=90)
    return blade.warped(lambda p: p - droop / length * p[..., :1] ** 2 * np.array([0, 0, 1]))


def leaf_veins(colour: Colour) -> Image.Image:
    canvas = Canvas(128, 128, colour)
    for x in (0, 64, 128):
        canvas.line([(x, 0), (x, 128)], shade(colour, 0.35), 2)
        for y in range(20, 140, 14):
            canvas.line([(x - 30, y - 18), (x, y), (x + 30, y - 18)], shade(colour, 0.18))
    return canvas.image()
