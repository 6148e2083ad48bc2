"""Objects to recognise, from the toy box."""

import numpy as np
from PIL import Image
from trimesh.creation import icosahedron

from ..canvas import Canvas
from ..chance import Rng
from ..materials import picture, speckled, weathered
from .model import Model
from .parts import BLACK, STEEL, WHITE
from .shape import unit
from .solids import SIDES, box, curve, cylinder, lathe, sphere, tube

# Cells of a 3×3 grid. Opposite sides add up to seven.
PIPS = {
    "top": (4,),
    "left": (2, 6),
    "front": (0, 4, 8),
    "back": (0, 2, 6, 8),
    "right": (0, 2, 4, 6, 8),
    "bottom": (0, 2, 3, 5, 6, 8),
}


def ball(rng: Rng) -> Model:
    """A football: a point belongs to the face of a truncated icosahedron that a ray to it meets first."""
    solid = icosahedron()
    faces = np.concatenate([unit(solid.vertices) / 1.0265, solid.face_normals])  # pentagons lie further out
    latitude, longitude = np.mgrid[np.pi / 2 : -np.pi / 2 : 990j, -np.pi : np.pi : 990j]
    rays = np.stack(
        [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)], -1
    )
    nearness = rays.astype(np.float32) @ faces.T.astype(np.float32)
    second, first = np.moveaxis(np.sort(nearness)[..., -2:], -1, 0)
    inset, pentagon = (first - second)[..., None], nearness.argmax(axis=-1)[..., None] < 12
    panels = np.where(pentagon, np.where(inset > 0.03, (32, 36, 52), (40, 110, 190)), (238, 237, 230))
    leather = picture(panels * (1 - 0.6 * np.exp(-inset / 0.004) - 0.1 * np.exp(-inset / 0.03)))
    return Model("object", 0.3, 1024).add(sphere(0.09, weathered(rng, leather, 0.008), 44), "sphere")


def dice(rng: Rng) -> Model:
    faces = {}
    for side in SIDES:
        face = Canvas(300, 300)
        face.paste(speckled(rng, "#b81f2d", 0.015))
        for row, column in (divmod(cell, 3) for cell in PIPS[side]):
            face.disc(75 + 75 * column, 75 + 75 * row, 28, WHITE, "#7c1520", 3)
        faces[side] = face.image()
    return Model("object", 0.15, 1024).add(box(0.08, 0.08, (0, 0.08), WHITE, 0.01, 4, **faces), "box")


def _glazed(colour: str, panes: int) -> Image.Image:
    canvas = Canvas(300, 130, colour)
    for left in 24 + 260 / panes * np.arange(panes):
        canvas.rect((left, 24, left + 260 / panes - 10, 100), "#b5d5e2", BLACK, 4, radius=12)
        canvas.line([(left + 25, 85), (left + 55, 38)], "#e6f2f5", 7)
    return canvas.image()


def toy_car(rng: Rng) -> Model:
    blue = "#2466b8"
    flank, nose, roof = Canvas(760, 160, blue), Canvas(340, 160, blue), Canvas(200, 400, blue)
    flank.rect((0, 46, 760, 62), "#f3c52c")
    flank.rect((270, -10, 490, 135), None, "#143a6c", 3, radius=12)
    flank.disc(380, 78, 46, WHITE, BLACK, 3)
    flank.text(380, 78, "7", 70, BLACK, "bold")
    nose.rect((110, 45, 230, 100), BLACK, STEEL, 5, radius=10)
    for x in range(125, 225, 15):
        nose.line([(x, 50), (x, 95)], STEEL, 3)
    for x in (72, 106):
        roof.rect((x, 0, x + 22, 400), WHITE)
    side, stripes, screen, windows = flank.image(), roof.image(), _glazed(blue, 1), _glazed(blue, 2)
    body = box(
        0.19, 0.082, (0.012, 0.052), blue, 0.012, 3, left=side, right=side, front=nose.image(), top=stripes
    )
    cabin = box(
        0.112,
        0.074,
        0.042,
        blue,
        0.008,
        2,
        front=screen,
        back=screen,
        left=windows,
        right=windows,
        top=stripes,
    )
    cabin = cabin.warped(lambda p: p * (1 - p[..., 2:] * np.array([8, 3, 0]))).moved(-0.014, 0, 0.066)
    model = Model("object", 0.3, 1024).add(body).add(cabin, "box").collide("box", 0.19, 0.094, (0, 0.052))
    tyre = lathe(
        [(0, -0.007), (0.017, -0.007), (0.02, -0.004), (0.02, 0.004), (0.017, 0.007), (0, 0.007)], BLACK, 20
    )
    wheel = (tyre + cylinder(0.01, -0.008, 0.008, STEEL, 12)).turned(x=90)
    for way in (-1, 1):
        model.add(wheel.moved(0.058, 0.039 * way, 0.02) + wheel.moved(-0.058, 0.039 * way, 0.02))
        model.add(sphere(0.007, "#fbf0b8", 10).moved(0.091, 0.026 * way, 0.036))
        model.add(sphere(0.006, "#d0282a", 8).moved(-0.092, 0.026 * way, 0.036))
        model.add(tube([(0.095 * way, -0.036, 0.02), (0.095 * way, 0.036, 0.02)], 0.004, STEEL, 8))
    return model


def rubber_duck(rng: Rng) -> Model:
    yellow, feathers = speckled(rng, "#f6cd1e", 0.008), Canvas(256, 128, "#f0bf18")
    for y in range(34, 110, 16):
        feathers.line([(0, y), (256, y)], "#d29d10", 2)
    hull = lathe([(0, 0), *curve([(0.026, 0), (0.042, 0.022), (0.033, 0.048), (0, 0.06)], 12)], yellow, 32)
    # Drawing the stern up and back makes the tail.
    hull = hull.scaled(x=1.3).warped(
        lambda p: p + np.exp(-(p[..., :1] + 0.055) / 0.014) * p[..., 2:] * (-0.3, 0, 1.1)
    )
    model = Model("object", 0.08).add(hull).collide("box", 0.09, 0.07, (0, 0.055))
    model.add(sphere(0.027, yellow, 26).moved(0.024, 0, 0.076), "sphere")
    for z, tilt in ((0.072, -10), (0.067, 10)):
        model.add(sphere(0.015, "#ea6a1c", 14).scaled(1.15, 1, 0.3).turned(y=tilt).moved(0.051, 0, z))
    eye = sphere(0.0065, WHITE, 10).scaled(x=0.45) + sphere(0.004, BLACK, 10).scaled(x=0.5).moved(0.002)
    wing = sphere(0.017, feathers.image(), 16).scaled(1.8, 0.5, 1).turned(y=15)
    for side in (-1, 1):
        model.add(eye.moved(0.0258).turned(y=-20, z=42 * side).moved(0.024, 0, 0.076))
        model.add(wing.moved(-0.004, 0.037 * side, 0.031))
    return model


def traffic_cone(rng: Rng) -> Model:
    orange, sleeve = "#ee5a1c", Canvas(640, 640, "#ee5a1c")
    for top, bottom in ((130, 240), (340, 450)):
        sleeve.rect((0, top, 640, bottom), "#e9eae8")
        for column, row in np.ndindex(64, 10):
            sleeve.disc(10 * column + 5 * (row % 2), top + 8 + 10.4 * row, 2, "#c3c6c8")
    for x in (160, 480):
        sleeve.text(x, 540, "CAUTION", 30, BLACK, "bold")
    wall = np.linspace((0.06, 0.018), (0.014, 0.24), 7)
    cone = lathe(wall, weathered(rng, sleeve.image(), 0.015, 0.025), 40)
    cone += lathe([(0.067, 0.012), (0.066, 0.017), (0.06, 0.018)], orange, 40)
    cone += lathe([(0.014, 0.24), (0.012, 0.243), (0.008, 0.243), (0.008, 0.22), (0, 0.22)], orange, 40)
    model = Model("object", 0.4, 1024).add(
        box(0.155, 0.155, (0, 0.014), speckled(rng, BLACK, 0.1), 0.005, 2), "box"
    )
    return model.add(cone).collide("cylinder", 0.06, 0.06, (0.014, 0.243))


BUILDERS = (ball, dice, toy_car, rubber_duck, traffic_cone)
