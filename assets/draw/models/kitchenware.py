"""Objects to recognise, from the kitchen. Pictures on round things wrap once around them."""

import numpy as np

from .. import pictograms, prose
from ..canvas import Canvas, arc_points
from ..chance import Rng, pick
from ..colours import shade
from ..materials import blend, gradient, noise, speckled, weathered
from ..pictograms import Pen
from .model import Model
from .parts import BLACK, STEEL, WHITE, barcode, leaf, leaf_veins
from .solids import box, curve, lathe, sphere, tube


def _flower(canvas: Canvas, x: float, y: float, radius: float, petals: str, heart: str) -> None:
    for petal_x, petal_y in arc_points(x, y, 0.62 * radius, 0.62 * radius)[:-1:9]:
        canvas.disc(petal_x, petal_y, 0.3 * radius, petals)
    canvas.disc(x, y, 0.3 * radius, heart)


def _citrus_slice(canvas: Canvas, x: float, y: float, radius: float, flesh: str) -> None:
    canvas.disc(x, y, radius, "#fbf4d8", shade(flesh, -0.1), radius / 10)
    for angle in range(0, 360, 40):
        canvas.polygon([(x, y), *arc_points(x, y, 0.8 * radius, 0.8 * radius, angle, angle + 34)], flesh)


def mug(rng: Rng) -> Model:
    glaze, teal = Canvas(990, 370, "#f0ece0"), "#1f7f86"
    glaze.rect((0, 270, 990, 370), teal)
    glaze.rect((0, 14, 990, 30), teal)
    for x in range(0, 991, 45):
        glaze.disc(x, 272, 22, teal)
        glaze.disc(x, 320, 7, "#f0ece0")
    for x, words in ((165, "Tea first"), (495, "Good day"), (825, "One more")):
        pictograms.cup(Pen(glaze, x - 65, 45, 130, "#c8642c"))
        glaze.text(x, 208, words, 50, "#3a2c26", "slab")
    rim = [
        (0.042, 0.096),
        (0.0412, 0.0975),
        (0.0395, 0.098),
        (0.038, 0.096),
        (0.038, 0.012),
        (0.033, 0.007),
        (0, 0.007),
    ]
    body = lathe([(0, 0), (0.037, 0), (0.0408, 0.0015), (0.042, 0.005)], teal, 48) + lathe(rim, "#f0ece0", 48)
    body += lathe([(0.042, 0.005), (0.042, 0.096)], glaze.image(), 48)
    handle = tube(
        [(0, y, z) for y, z in arc_points(0.042, 0.052, 0.029, 0.029, -94, 94)[::3]], 0.006, teal, 12
    )
    return Model("object", 0.3, 1024).add(body, "cylinder").add(handle, "box")


def bottle(rng: Rng) -> Model:
    paper = Canvas(990, 420, "#efe6c8")
    for y in (14, 398):
        paper.rect((0, y, 990, y + 8), "#a8842e")
    for x in (165, 495):
        _citrus_slice(paper, x, 125, 80, "#e8c430")
        paper.text(x, 260, "Lemonade", 62, "#24502f", "serif_bold")
        paper.text(x, 330, "cloudy · 750 ml", 30, "#6d3524", "italic")
    paper.paragraph((690, 50, 970, 280), prose.notice(rng, 3), 19, BLACK, "serif")
    barcode(rng, paper, (740, 295, 910, 380))
    glass = blend("#1d4a2a", "#4f8a4c", 0.3 + 0.14 * noise(rng, 384, 7, 120))
    shoulder = curve([(0.038, 0.15), (0.034, 0.175), (0.021, 0.2), (0.0145, 0.225), (0.0135, 0.262)], 12)
    body = lathe([(0, 0), (0.033, 0), (0.037, 0.002), (0.038, 0.008), *shoulder], glass, 40)
    body += lathe([(0.0385, 0.035), (0.0385, 0.137)], paper.image(), 40)
    cap = [(0, 0.25), (0.0155, 0.25), (0.0155, 0.273), (0.014, 0.275), (0, 0.275)]
    model = Model("object", 0.9, 1024).add(body + lathe(cap, "#c2a040", 24))
    return model.collide("cylinder", 0.076, 0.076, (0, 0.18)).collide("cylinder", 0.03, 0.03, (0.18, 0.275))


def drink_can(rng: Rng) -> Model:
    wrap = Canvas(990, 490, "#c9252c")
    xs = np.linspace(0, 990, 100)
    wrap.polygon(
        [(0, 490), *zip(xs, 390 + 22 * np.sin(4 * np.pi * xs / 990), strict=True), (990, 490)], "#f08a24"
    )
    for x, y, radius in rng.uniform((15, 15, 3), (975, 350, 11), (70, 3)):
        wrap.disc(x, y, radius, None, "#ee8f86", 2)
    for x in (248, 742):
        _citrus_slice(wrap, x, 285, 78, "#f5972a")
        wrap.text(x, 95, "Orange", 84, "white", "slanted")
        wrap.text(x, 168, "SPARKLING", 42, "#ffe08a", "bold")
        wrap.text(x, 455, "330 ml · serve cold", 26, "#4a1410")
    barcode(rng, wrap, (440, 250, 550, 340))
    foot = [(0, 0.004), (0.022, 0.003), (0.024, 0), (0.027, 0), (0.033, 0.007)]
    lid = [(0.033, 0.108), (0.0275, 0.118), (0.028, 0.122), (0.026, 0.122), (0.025, 0.117), (0, 0.117)]
    body = (
        lathe(foot, STEEL, 48)
        + lathe([(0.033, 0.007), (0.033, 0.108)], wrap.image(), 48)
        + lathe(lid, STEEL, 48)
    )
    tab = tube([(x, y, 0.119) for x, y in arc_points(-0.007, 0, 0.01, 0.006)[::7]], 0.0014, "#84878b", 6)
    hole = sphere(0.007, BLACK, 12).scaled(z=0.1).moved(0.014, 0, 0.117)
    return Model("object", 0.35, 1024).add(body, "cylinder").add(tab + hole)


def cereal_box(rng: Rng) -> Model:
    yellow, blue, front, side = "#f4bf2a", "#21509c", Canvas(600, 860), Canvas(200, 860, "#f4bf2a")
    front.paste(gradient("#f8d648", "#ee9322"))
    front.rect((30, 50, 570, 300), blue, radius=40)
    front.text(300, 120, "Toasted", 100, "white", "slanted")
    front.text(300, 230, "OAT RINGS", 84, yellow, "bold", fit=490)
    front.polygon(arc_points(300, 540, 250, 230, 0, 180), "#c9302c")
    front.oval((50, 450, 550, 630), "#faf6ea", "#c9302c", 8)
    for x, y in rng.normal((300, 520), (100, 34), (110, 2)).clip((105, 430), (495, 585)):
        front.disc(x, y, 23, None, pick(rng, ("#c98b3a", "#dca552", "#b5762c")), 15)
    front.text(300, 365, "Whole grain, lightly sweet", 36, "#5a2a12", "bold", fit=540)
    front.text(300, 815, "12 servings · 375 g", 36, "#5a2a12", "bold")
    side.rect((14, 60, 186, 640), WHITE)
    side.text(100, 95, "Per 100 g", 27, blue, "bold")
    for row, item in enumerate(
        ("Fat", "Starch", "Sugars", "Fibre", "Protein", "Salt", "Iron", "Zinc", "Calcium")
    ):
        side.text(22, 155 + 55 * row, f"{item} {rng.uniform(0, 9):.1f}", 22, BLACK, anchor="lm")
        side.line([(22, 182 + 55 * row), (178, 182 + 55 * row)], BLACK)
    barcode(rng, side, (20, 700, 180, 800))
    face, edge = front.image(), side.image()
    shape = box(0.065, 0.19, (0, 0.27), blue, 0.002, 4, front=face, back=face, left=edge, right=edge)
    return Model("object", 0.42, 1024).add(shape, "box")


def apple(rng: Rng) -> Model:
    size = 768
    height = np.linspace(1, 0, size)[:, None]
    pale = 0.12 + 0.13 * noise(rng, size, 2, 45) + 0.14 * noise(rng, size, 70) + 12 * (height - 0.5) ** 4
    skin = blend("#b01e22", "#d9bb4c", pale + np.clip(noise(rng, size, 1.4) - 2.6, 0, 1) * 2)
    outline = [(0, 8), (9, 3), (18, 0), (31, 11), (41, 42), (36, 65), (21, 75), (8, 70), (0, 63)]
    body = lathe(curve(outline, 26) / 1000, weathered(rng, skin), 36)
    model = Model("object", 0.18, 1024).add(body, "cylinder")
    model.add(
        tube(
            curve([(0, 0, 0.062), (0.001, 0.001, 0.078), (0.005, 0.004, 0.09)], 5), (0.0013, 0.002), "#54391f"
        )
    )
    return model.add(leaf(0.038, 0.019, leaf_veins("#4c8034")).turned(x=35, y=-30, z=-100).moved(z=0.078))


def teapot(rng: Rng) -> Model:
    china, blue, glaze = "#eef0ee", "#27479a", Canvas(990, 330, "#eef0ee")
    xs = np.linspace(0, 990, 200)
    glaze.line(np.column_stack([xs, 165 + 48 * np.sin(12 * np.pi * xs / 990)]), blue, 4)
    for index in range(12):
        _flower(glaze, 41 + 82.5 * index, 140 + 50 * (index % 2), 34, blue, "#7f9bd0")
    for y in (50, 285):
        glaze.rect((0, y, 990, y + 12), blue)
        for x in range(0, 991, 22):
            glaze.disc(x, y - 12, 4, blue)
    belly = curve([(0.045, 0.004), (0.07, 0.03), (0.078, 0.062), (0.066, 0.098), (0.04, 0.116)], 13)
    body = lathe([(0, 0), (0.046, 0), (0.045, 0.004)], blue, 36) + lathe(belly, glaze.image(), 36)
    body += lathe([(0, 0.115), (0.043, 0.115), (0.043, 0.119), (0.028, 0.128), (0, 0.133)], china, 36)
    model = Model("object", 0.8, 1024).add(body, "cylinder").add(sphere(0.011, blue, 14).moved(z=0.141))
    spout = curve([(0, 0.062, 0.04), (0, 0.098, 0.058), (0, 0.113, 0.095), (0, 0.135, 0.118)], 12)
    handle = curve([(0, -0.062, 0.096), (0, -0.105, 0.105), (0, -0.122, 0.07), (0, -0.068, 0.032)], 14)
    return model.add(tube(spout, (0.02, 0.011, 0.007), china, 14)).add(tube(handle, 0.0065, blue))


def vase(rng: Rng) -> Model:
    clay, dark, glaze = "#c26a38", "#2a211e", Canvas(900, 700)
    glaze.paste(speckled(rng, clay, 0.03, 512))
    for top, bottom in ((0, 95), (190, 215), (290, 300), (505, 515), (620, 700)):
        glaze.rect((0, top, 900, bottom), dark)
    for x in range(0, 900, 60):
        key = [(0, 275), (0, 230), (44, 230), (44, 260), (18, 260), (18, 245)]
        glaze.line(np.add([(60, 275), *key], (x, 0)), dark, 6)
        glaze.polygon([(x, 622), (x + 30, 530), (x + 60, 622)], dark)
    for x in range(75, 900, 150):
        glaze.oval((x - 58, 318, x + 58, 488), dark)
        _flower(glaze, x, 403, 52, "#ecd9b0", clay)
    wall = curve([(0.038, 0), (0.047, 0.035), (0.07, 0.12), (0.052, 0.175), (0.026, 0.21), (0.04, 0.255)], 22)
    mouth = [(0.04, 0.255), (0.036, 0.256), (0.022, 0.215), (0.022, 0.17), (0, 0.17)]
    body = lathe([(0, 0), (0.038, 0)], dark, 40) + lathe(wall, glaze.image(), 40) + lathe(mouth, dark, 40)
    return Model("object", 0.9, 1024).add(body, "cylinder")


BUILDERS = (mug, bottle, drink_can, cereal_box, apple, teapot, vase)
