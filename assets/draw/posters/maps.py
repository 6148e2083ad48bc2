"""Maps of places that do not exist."""

import numpy as np

from .. import prose
from ..canvas import Canvas
from ..chance import Rng, pick, shuffled
from ..materials import clouds, noise, picture
from .style import LANDSCAPE, PORTRAIT


def _caption(canvas: Canvas, title: str, note: str, paper: str, ink: str) -> None:
    canvas.rect((0, 0, canvas.width, canvas.height), None, paper, 22)
    canvas.rect((0, 0, canvas.width, 105), paper)
    canvas.text(26, 42, title, 46, ink, "serif_bold", "lm")
    canvas.text(26, 84, note, 18, ink, anchor="lm")


def street_map(rng: Rng, variant: int) -> Canvas:
    paper, block, park, water, ink = (
        ("#f4f1e8", "#dcd3c2", "#b4cf9a", "#9cc4dc", "#3a3632"),
        ("#e3d3ae", "#b89a6e", "#98a070", "#6f9496", "#3c2a1a"),
    )[variant]
    canvas = Canvas(*(LANDSCAPE, PORTRAIT)[variant], paper)
    warp = np.stack([noise(rng, 24, 2), noise(rng, 24, 2)], axis=-1)
    corners = 52 * np.mgrid[:24, :24].transpose(1, 2, 0) + 20 * warp - 60
    for i, j in np.ndindex(23, 23):
        plot = corners[[i, i + 1, i + 1, i], [j, j, j + 1, j + 1]]
        canvas.polygon(0.82 * plot + 0.18 * plot.mean(axis=0), park if rng.random() < 0.12 else block)
    canvas.line(corners[:, 9] + 30 * noise(rng, 24, 2)[0, :, None], water, 38)
    for road in (corners[6], corners[13], corners[:, 5], corners[:, 14]):
        canvas.line(road, "#e8b45e", 9)
    for number, (i, j) in enumerate(np.ndindex(4, 4), 1):
        x, y = (np.array([i, j]) + rng.uniform(0.25, 0.6, 2)) * (canvas.width / 4.2, canvas.height / 4.6)
        canvas.disc(x, y + 100, 13, "#a8402f")
        canvas.text(x, y + 100, str(number), 14, "white", "bold")
        canvas.text(x + 17, y + 100, prose.place(rng), 17, ink, "bold", "lm")
    _caption(
        canvas, f"{prose.place(rng)} town plan", "Sights, parks and main roads. Scale 1:8000", paper, ink
    )
    return canvas


def contour_map(rng: Rng, variant: int) -> Canvas:
    canvas = Canvas(*(PORTRAIT, LANDSCAPE)[variant])
    ground = noise(rng, 1024, 70) + 0.3 * clouds(rng, 1024, 30) - (-0.7, 0.3)[variant]
    levels = (-2.5, -0.01, 0, 1, 2, 3)
    tints = [
        (120, 165, 200),
        (205, 228, 236),
        (190, 212, 165),
        (228, 224, 175),
        (205, 172, 130),
        (240, 235, 228),
    ]
    colours = np.stack([np.interp(ground, levels, channel) for channel in np.transpose(tints)], axis=-1)
    pixels_to_contour = np.abs((4 * ground + 0.5) % 1 - 0.5) / (np.hypot(*np.gradient(4 * ground)) + 1e-9)
    lined = colours * (1 - 0.35 * np.clip(1.2 - pixels_to_contour, 0, 1))[..., None]
    canvas.paste(picture(lined[: canvas.height, : canvas.width]))
    for i, j in np.ndindex(4, 5):
        x, y = (
            int((i + rng.uniform(0.2, 0.5)) * canvas.width / 4),
            int((j + rng.random()) * canvas.height / 5),
        )
        label = f"▲ {prose.place(rng)}" if ground[y, x] > 0 else f"{-40 * ground[y, x]:.0f} m"
        canvas.text(x, y, label, 17, "#33302a", anchor="lm")
    title = ("Upland walks", "The outer islands")[variant]
    _caption(canvas, title, "Contours every 10 metres. Not for navigation", "#efede4", "#2b3a40")
    return canvas


def metro_map(rng: Rng, variant: int) -> Canvas:
    canvas = Canvas(*LANDSCAPE, "#f3f3f0")
    stations = set()
    for row, colour in enumerate(("#d23a32", "#2a62ad", "#2f9a55", "#eab420", "#7c4596", "#e67a28")):
        rows = np.clip(row + rng.integers(-1, 2, 9).cumsum(), 0, 5)
        stops = [(80 + 105 * column, 165 + 95 * int(level)) for column, level in enumerate(rows)]
        canvas.line(np.add(stops, (0, 5 * row - 12)), colour, 7)
        stations.update(stops)
    for x, y in sorted(stations):
        canvas.rect((x - 7, y - 18, x + 7, y + 18), "white", "#222222", 2.5, radius=7)
        canvas.text(x, y + 31, prose.place(rng), 15, "#222222", "bold", fit=100)
    _caption(canvas, "Tram network", "Every ten minutes from 05:30 until midnight", "#22335c", "white")
    return canvas


def floor_plan(rng: Rng, variant: int) -> Canvas:
    canvas = Canvas(*LANDSCAPE, "#f2f2ee")
    names = shuffled(
        rng, ("Office", "Lab", "Store", "Kitchen", "Studio", "Archive", "Servers", "Meeting") * 2
    )
    for top, bottom, doorway in ((140, 360, 360), (450, 670, 450)):
        walls = np.linspace(55, 969, 7) + np.pad(rng.uniform(-35, 35, 5), 1)
        for left, right in np.column_stack([walls[:-1], walls[1:]]):
            canvas.rect((left - 2, top, right + 2, bottom), pick(rng, ("#e3e6e8", "#ece6d4")), "#333333", 4)
            canvas.rect((left + 20, doorway - 5, left + 55, doorway + 5), "#f2f2ee")
            canvas.text((left + right) / 2, top + 90, names.pop(), 20, "#333333", "bold")
            canvas.text((left + right) / 2, top + 120, f"2.{len(names) + 10}", 19, "#333333")
    canvas.line([(620, 405), (70, 405), (95, 390), (70, 405), (95, 420)], "#168a4a", 8)
    canvas.disc(620, 405, 15, "#cf2a27")
    canvas.text(645, 405, "You are here", 24, "#cf2a27", "bold", "lm")
    _caption(canvas, "Second floor escape plan", "Do not use the lift in a fire", "#1c7f4c", "white")
    return canvas


def star_map(rng: Rng, variant: int) -> Canvas:
    canvas = Canvas(*PORTRAIT, "#111a30")
    for radius in range(65, 330, 65):
        canvas.disc(362, 460, radius, None, "#41527c", 1.5)
    stars = rng.uniform(-320, 320, (1100, 2))
    for x, y in stars[np.hypot(*stars.T) < 320]:
        canvas.disc(362 + x, 460 + y, 0.7 + rng.exponential(0.6), "#e8ecf6")
    for index, name in enumerate(("Kettle", "Heron", "Anvil", "Ladder", "Otter", "Lantern", "Kite")):
        centre = np.array([362 + 205 * np.cos(0.9 * index), 460 + 205 * np.sin(0.9 * index)])
        canvas.line(centre + rng.normal(0, 22, (5, 2)).cumsum(axis=0), "#e2c477", 2)
        canvas.text(centre[0], centre[1] - 30, f"The {name}", 21, "#e2c477", "italic")
    canvas.paragraph((50, 830, 674, 990), prose.notice(rng, 5), 21, "#c5cde0", "serif")
    _caption(canvas, "An imagined sky", "Astronomy club, winter programme", "#111a30", "#e8ecf6")
    return canvas
