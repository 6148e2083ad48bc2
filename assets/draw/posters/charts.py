"""Charts and research posters."""

import numpy as np

from .. import prose
from ..canvas import Box, Canvas, arc_points
from ..chance import Rng, pick
from ..colours import mix
from ..materials import noise
from . import style
from .style import LANDSCAPE, PORTRAIT, Palette


def _axes(canvas: Canvas, box: Box, palette: Palette) -> Box:
    """Draws the grid and its labels, and returns the area inside them."""
    left, top, right, bottom = box[0] + 36, box[1] + 8, box[2], box[3] - 26
    size = min(17, (right - left) / 26)
    for step, y in enumerate(np.linspace(bottom, top, 6)):
        canvas.line([(left, y), (right, y)], mix(palette.paper, palette.ink, 0.25 if step else 1), 1.5)
        canvas.text(left - 6, y, str(20 * step), size, palette.ink, anchor="rm")
    for index, month in enumerate(prose.MONTHS):
        canvas.text(left + (index + 0.5) * (right - left) / 12, bottom + 15, month, size, palette.ink)
    return left, top, right, bottom


def bars(rng: Rng, canvas: Canvas, box: Box, palette: Palette) -> None:
    left, top, right, bottom = _axes(canvas, box, palette)
    step = (right - left) / 12
    for x in left + step * np.arange(12):
        levels = bottom - (bottom - top) * np.cumsum([0, *rng.uniform(0.06, 0.33, 3)])
        for low, high, colour in zip(levels, levels[1:], palette.accents, strict=False):
            canvas.rect((x + 0.15 * step, high, x + 0.85 * step, low), colour)


def curves(rng: Rng, canvas: Canvas, box: Box, palette: Palette) -> None:
    left, top, right, bottom = _axes(canvas, box, palette)
    for colour in palette.accents:
        walk = rng.normal(0, 1, 70).cumsum()
        ys = np.interp(walk, (walk.min(), walk.max()), np.sort(rng.uniform(top, bottom, 6))[[0, -1]])
        canvas.line(np.column_stack([np.linspace(left, right, 70), ys]), colour, 3.5)


def scatter(rng: Rng, canvas: Canvas, box: Box, palette: Palette) -> None:
    left, top, right, bottom = _axes(canvas, box, palette)
    for colour in palette.accents:
        for u, v in rng.normal(rng.uniform(0.2, 0.8, 2), 0.09, (70, 2)).clip(0.02, 0.98):
            canvas.disc(left + u * (right - left), top + v * (bottom - top), (right - left) / 110, colour)


def doughnut(rng: Rng, canvas: Canvas, box: Box, palette: Palette) -> None:
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    radius = min(x - box[0], y - box[1])
    edges = 360 * np.cumsum([0, *rng.dirichlet([6] * 8)])
    for index in range(8):
        rim = arc_points(x, y, radius, radius, edges[index], edges[index + 1] - 1)
        canvas.polygon([(x, y), *rim], mix(palette.accents[index % 4], palette.paper, 0.4 * (index // 4)))
        share = f"{(edges[index + 1] - edges[index]) / 3.6:.0f}%"
        label_x, label_y = 0.74 * rim[32] + 0.26 * np.array([x, y])
        canvas.text(label_x, label_y, share, radius / 10, "white", "bold")
    canvas.disc(x, y, 0.48 * radius, palette.paper)
    canvas.text(x, y, str(rng.integers(200, 999)), radius / 3, palette.ink, "bold")


def heat_map(rng: Rng, canvas: Canvas, box: Box, palette: Palette) -> None:
    width, height = (box[2] - box[0]) / 12, (box[3] - box[1]) / 12
    for (row, column), value in np.ndenumerate(np.clip(0.45 + 0.25 * noise(rng, 12, 1), 0, 1)):
        x, y = box[0] + column * width, box[1] + row * height
        canvas.rect((x, y, x + width - 2, y + height - 2), mix(palette.paper, palette.accents[0], value))
        canvas.text(x + width / 2, y + height / 2, f"{40 * value:.0f}", min(width, height) / 2.4, palette.ink)


def schedule(rng: Rng, canvas: Canvas, box: Box, palette: Palette) -> None:
    tasks = (
        "Survey",
        "Design",
        "Order parts",
        "Frame",
        "Wiring",
        "Firmware",
        "Calibrate",
        "Trials",
        "Report",
    )
    left, top, right, bottom = box
    for x in np.linspace(left + 150, right, 25):
        canvas.line([(x, top), (x, bottom)], mix(palette.paper, palette.ink, 0.15))
    for index, y in enumerate(np.linspace(top + 24, bottom - 24, len(tasks))):
        start = left + 150 + (right - left - 400) * index / 8
        canvas.text(left, y, tasks[index], 22, palette.ink, anchor="lm")
        canvas.rect(
            (start, y - 14, start + rng.uniform(80, 250), y + 14), pick(rng, palette.accents), radius=7
        )


CHARTS = (
    ("Energy use by month", bars, style.OFFICE, LANDSCAPE),
    ("River levels", curves, style.NIGHT, LANDSCAPE),
    ("Where our waste goes", doughnut, style.MOSS, PORTRAIT),
    ("Bird counts", scatter, style.CREAM, PORTRAIT),
    ("Desk bookings", heat_map, style.BLUSH, PORTRAIT),
    ("Project plan", schedule, style.OFFICE, LANDSCAPE),
)
STUDIES = (
    ("Friction in Small Gear Trains", style.OFFICE, PORTRAIT, (curves, doughnut)),
    ("Mapping Tidal Mud from the Air", style.SEA, LANDSCAPE, (heat_map, scatter, bars)),
    ("How Moss Cools a Roof", style.CREAM, LANDSCAPE, (bars, doughnut, curves)),
)


def chart(rng: Rng, variant: int) -> Canvas:
    title, plot, palette, (width, height) = CHARTS[variant]
    canvas = Canvas(width, height, palette.paper)
    canvas.text(50, 65, title, 54, palette.ink, pick(rng, ("bold", "serif_bold", "sans")), "lm", width - 100)
    for index, colour in enumerate(palette.accents):
        canvas.disc(60 + 160 * index, 125, 9, colour)
        canvas.text(76 + 160 * index, 125, prose.place(rng), 18, palette.ink, anchor="lm")
    plot(rng, canvas, (50, 160, width - 50, 0.8 * height), palette)
    canvas.paragraph((50, 0.83 * height, width - 50, height - 30), prose.findings(rng, 6), 19, palette.ink)
    return canvas


def research(rng: Rng, variant: int) -> Canvas:
    title, palette, (width, height), plots = STUDIES[variant]
    canvas = Canvas(width, height, palette.paper)
    canvas.rect((0, 0, width, 120), palette.accents[0])
    canvas.text(width / 2, 48, title, 46, "white", "serif_bold", fit=width - 60)
    canvas.text(width / 2, 95, f"{prose.place(rng)} Field Station, annual review", 20, "white")
    step, ink = (width - 30) / len(plots), palette.ink
    for index, plot in enumerate(plots):
        left, right, top = 30 + index * step, (index + 1) * step, rng.uniform(0.38, 0.5) * height
        canvas.text(left, 155, ("Method", "Results", "Outlook")[index], 27, palette.accents[0], "bold", "lm")
        canvas.paragraph((left, 180, right, top - 10), prose.findings(rng, 12), 17, ink, "serif")
        plot(rng, canvas, (left, top, right, top + 220), palette)
        canvas.paragraph((left, top + 235, right, height - 25), prose.findings(rng, 12), 17, ink, "serif")
    return canvas
