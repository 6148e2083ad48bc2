"""Objects that no recogniser is trained on, to test the answer "unknown"."""

import numpy as np

from ..canvas import Canvas, arc_points
from ..chance import Rng
from ..materials import blend, noise, speckled, tinted, weathered, wood, wood_grain
from .model import Model
from .parts import BLACK, STEEL, WHITE
from .solids import box, curve, cylinder, disc, lathe, sphere, tube


def skittle(rng: Rng) -> Model:
    paint = Canvas(600, 900)
    paint.paste(wood(rng, "#dcc398", 768))
    for top in (215, 275):
        paint.rect((0, top, 600, top + 32), "#b8282c")
    for x in (150, 450):
        paint.disc(x, 560, 62, "#25406e")
        paint.text(x, 560, "9", 90, WHITE, "slab")
    outline = [(20, 0), (34, 40), (40, 85), (28, 135), (15, 180), (21, 225), (15, 247), (0, 254)]
    body = lathe([(0, 0), *curve(outline, 30) / 1000], paint.image(), 32)
    model = Model("stranger", 0.5, 1024).add(body).collide("cylinder", 0.076, 0.076, (0, 0.14))
    return model.collide("cylinder", 0.04, 0.04, (0.14, 0.254))


def toy_rocket(rng: Rng) -> Model:
    red, hull = "#c42f2a", Canvas(720, 760, "#d5d8dc")
    hull.rect((0, 0, 720, 190), red)
    for column, row in np.ndindex(12, 2):
        hull.rect(
            (60 * column, 570 + 50 * row, 60 * column + 60, 620 + 50 * row),
            (WHITE, BLACK)[(column + row) % 2],
        )
    for x in range(10, 720, 20):
        hull.disc(x, 208, 3, "#74787d")
        hull.disc(x, 552, 3, "#74787d")
    for x in (120, 360, 600):
        hull.disc(x, 330, 58, "#6fb2d6", "#b8922e", 13)
        hull.text(x, 470, "R-3", 58, "#25406e", "bold")
    outline = curve([(0.022, 0.035), (0.037, 0.1), (0.032, 0.17), (0, 0.245)], 18)
    model = Model("stranger", 0.3, 1024).add(lathe(outline, hull.image()), "cylinder")
    model.add(lathe([(0, 0.02), (0.02, 0.014), (0.014, 0.034), (0.022, 0.035)], "#55585d"))
    fin = tube(
        curve([(0.022, 0, 0.095), (0.052, 0, 0.055), (0.063, 0, 0.002)], 8), (0.022, 0.015, 0.003), red
    )
    for angle in (45, 135, 225, 315):
        model.add(fin.scaled(y=0.25).turned(z=angle))
    return model.collide("box", 0.09, 0.09, (float(model.shape.bounds()[0, 2]), 0.05))


def toadstool(rng: Rng) -> Model:
    cap = Canvas(990, 420)
    cap.paste(blend("#c2241f", "#e2601f", 0.3 + 0.2 * noise(rng, 256, 14)))
    for y, count in ((105, 4), (200, 7), (290, 10), (370, 13)):
        for x in (np.arange(count) + rng.uniform(0.35, 0.65, count)) * 990 / count:
            radius = rng.uniform(15, 25)  # wider near the top, where the picture is squeezed
            cap.polygon(
                arc_points(x, y + rng.normal(0, 9), 0.6 * radius * (420 / y) ** 0.8, 1.3 * radius), WHITE
            )
    stem = curve([(0.028, 0), (0.031, 0.018), (0.021, 0.055), (0.019, 0.098)], 9)
    model = Model("stranger", 0.25, 1024)
    model.add(lathe([(0, 0), *stem], tinted("#e6dcc2", wood_grain(rng, 256)), 28), "cylinder")
    model.add(lathe([(0.021, 0.066), (0.029, 0.062), (0.02, 0.078)], "#efe8d6", 28))
    model.add(lathe([(0.018, 0.097), (0.068, 0.088)], tinted("#d6c6a2", 0.12 * noise(rng, 256, 0.8, 80)), 40))
    dome = curve([(0.068, 0.088), (0.062, 0.11), (0.036, 0.135), (0, 0.143)], 11)
    return model.add(lathe(dome, cap.image(), 40)).collide("cylinder", 0.1, 0.1, (0.098, 0.125))


def toy_robot(rng: Rng) -> Model:
    tin, red = speckled(rng, "#8fa3ad", 0.02), "#b8352e"
    chest, face = Canvas(360, 360, "#8fa3ad"), Canvas(280, 230, "#a9b9c1")
    chest.rect((40, 40, 320, 200), "#f0e6c4", BLACK, 6, radius=14)
    for x, y in arc_points(180, 185, 110, 110, 200, 340)[::7]:
        chest.disc(x, y, 6, BLACK)
    chest.line([(180, 185), (235, 100)], red, 7)
    for x, colour in ((85, red), (180, "#e8bd2c"), (275, "#3a8f55")):
        chest.disc(x, 275, 32, colour, BLACK, 5)
    for x in (80, 200):
        face.disc(x, 85, 38, "#f3d23c", BLACK, 7)
        face.disc(x, 85, 12, BLACK)
    for x in range(65, 210, 25):
        face.rect((x, 155, x + 25, 195), WHITE, BLACK, 3)
    panel = chest.image()
    model = Model("stranger", 0.4, 1024).collide("box", 0.065, 0.075, (0, 0.065))
    model.add(box(0.055, 0.08, (0.065, 0.145), tin, 0.006, 2, front=panel, back=panel), "box")
    model.add(box(0.046, 0.058, (0.15, 0.197), tin, 0.006, 2, front=face.image()), "box")
    model.add(cylinder(0.012, 0.14, 0.155, BLACK) + cylinder(0.0015, 0.195, 0.218, STEEL, 6))
    model.add(
        sphere(0.006, red, 10).moved(z=0.22) + tube([(0, -0.036, 0.174), (0, 0.036, 0.174)], 0.008, red)
    )
    for side in (-1, 1):
        leg = box((-0.028, 0.037), 0.032, (0, 0.016), red, 0.005) + cylinder(0.013, 0.015, 0.067, "#44506a")
        arm = curve([(0, 0.038 * side, 0.13), (0.002, 0.057 * side, 0.112), (0.022, 0.058 * side, 0.08)], 7)
        model.add(
            leg.moved(y=0.021 * side) + tube(arm, 0.009, "#44506a") + sphere(0.012, red, 12).moved(*arm[-1])
        )
    return model


def watering_can(rng: Rng) -> Model:
    green, enamel, rose = "#3f8a55", Canvas(640, 640, "#3f8a55"), Canvas(128, 128, "#c2a24c")
    for y in (70, 100, 540, 570):
        enamel.rect((0, y, 640, y + 10), "#2a6340")
    for x in (0, 320, 640):
        enamel.oval((x - 62, 190, x + 62, 450), "#ece6cc")
        enamel.text(x, 320, "1.5 L", 40, "#2a6340", "slab", fit=108)
    for x, y in np.ndindex(8, 8):
        rose.disc(8 + 16 * x, 8 + 16 * y, 3, BLACK)
    body = lathe([(0.06, 0), (0.054, 0.125)], weathered(rng, enamel.image(), 0.015, 0.03), 36)
    body += lathe([(0, 0), (0.06, 0)], green, 36)
    body += lathe([(0.054, 0.125), (0.034, 0.136), (0.034, 0.143), (0.031, 0.143)], green, 36)
    body += lathe([(0.031, 0.143), (0.031, 0.09), (0, 0.09)], "#17301f", 36)
    model = Model("stranger", 0.5, 1024).add(body, "cylinder")
    model.add(tube([(0, 0.05, 0.025), (0, 0.135, 0.135)], (0.013, 0.007), green, 14))
    head = lathe([(0.007, -0.022), (0.022, -0.003), (0.022, 0)], "#c2a24c", 20).turned(y=90) + disc(
        0.022, rose.image(), 20
    )
    model.add(head.turned(y=-52, z=90).moved(0, 0.146, 0.149))
    handle = curve(
        [(0, 0.04, 0.128), (0, 0, 0.19), (0, -0.085, 0.155), (0, -0.1, 0.08), (0, -0.055, 0.03)], 22
    )
    return model.add(tube(handle, 0.006, green))


def pumpkin(rng: Rng) -> Model:
    ribs, size = 9, 640
    grooves = (1 - np.abs(np.sin(np.pi * ribs * (np.arange(size) + 0.5) / size))) ** 3
    rind = blend("#e8841f", "#96450f", 0.12 + 0.6 * grooves + 0.07 * noise(rng, size, 1.5, 14))

    def lobed(points: np.ndarray) -> np.ndarray:
        swell = 1 + 0.04 * np.cos(ribs * np.arctan2(points[..., 1:2], points[..., :1]))
        return points * np.where([True, True, False], swell, 1)

    outline = [(0, 8), (35, 0), (70, 18), (82, 56), (68, 97), (34, 112), (0, 100)]
    body = lathe(curve(outline, 19) / 1000, weathered(rng, rind), 6 * ribs).warped(lobed)
    stalk = curve([(0, 0, 0.098), (0.002, 0.003, 0.125), (0.008, 0.018, 0.145)], 7)
    bark = tinted("#66683a", 3 * wood_grain(rng, 128))
    return Model("stranger", 1.2, 1024).add(body, "cylinder").add(tube(stalk, (0.016, 0.008, 0.007), bark))


BUILDERS = (skittle, toy_rocket, toadstool, toy_robot, watering_can, pumpkin)
