"""Doors, windows and the ceiling lamp."""

import numpy as np
from PIL import Image

from .. import scenery
from ..canvas import Canvas
from ..chance import Rng
from ..materials import gradient, speckled, tinted, wood
from .model import Model
from .parts import OAK, STEEL, WHITE, frame, label
from .shape import Paint
from .solids import box, cylinder, tube


def _door(face: Image.Image, surround: Paint, plate: str) -> Model:
    model = Model("door", 30, atlas_size=1024).collide("box", (0, 0.05), 1.02, (0, 2.1))
    model.add(frame(0.05, 1.02, 2.1, 0.07, surround, sill=False))
    model.add(box((0, 0.008), 0.88, (0, 2.03), "#2a2622"))  # the dark gap around the leaf
    model.add(box((0.008, 0.035), 0.868, (0.008, 2.024), surround, front=face))
    model.add(box((0.035, 0.041), (0.335, 0.385), (0.92, 1.12), STEEL, 0.002))
    lever = [(0.04, 0.36, 1.06), (0.075, 0.36, 1.06), (0.085, 0.345, 1.06), (0.085, 0.24, 1.06)]
    model.add(tube(lever, 0.009, STEEL))
    model.add(box((0.035, 0.039), 0.2, (1.72, 1.795), STEEL, front=label(plate, "#c9cbcc", "#2a2a2a")))
    for z in (0.25, 1.0, 1.75):
        model.add(cylinder(0.008, z, z + 0.1, STEEL, 8).moved(0.042, -0.434))
    return model


def door_oak(rng: Rng) -> Model:
    face = Canvas(430, 990)
    face.paste(wood(rng, OAK, 768))
    face.paste(speckled(rng, STEEL), (8, 890, 422, 982))
    return _door(face.image(), wood(rng, "#9a774c"), "Room 2.14")


def door_glazed(rng: Rng) -> Model:
    face = Canvas(430, 990)
    face.paste(speckled(rng, "#7d909f", 0.008, 512))
    for top, bottom in ((175, 520), (590, 910)):
        face.rect((75, top, 345, bottom), None, "#5f707e", 5)
        face.rect((80, top + 5, 340, bottom - 5), None, "#9babb8", 4)
    face.paste(gradient("#cfdadb", "#a3b2b5"), (86, 186, 334, 509))
    for x, y in np.ndindex(13, 17):
        face.rect((87 + 19 * x, 186 + 19 * y, 106 + 19 * x, 205 + 19 * y), None, "#93a1a5", 0.5)
    return _door(face.image(), WHITE, "Laboratory")


def _window(view: Image.Image, width: float, panes: int, paint: Paint) -> Model:
    model = Model("window", 25, atlas_size=1024, glows=True, elevation=0.9)
    model.add(box((0, 0.1), width + 0.08, (0, 0.03), "#c9c8c2"), "box")
    model.add(frame(0.05, width, 1.27, 0.05, "#d5d5d1").moved(z=0.03), "box")
    model.add(box((0, 0.01), width - 0.1, (0.08, 1.25), paint, front=view))
    pane = (width - 0.1) / panes
    for y in pane * (np.arange(panes) - (panes - 1) / 2):
        model.add(frame(0.025, pane - 0.004, 1.166, 0.03, paint).moved(0.01, y, 0.082))
    return model.add(box((0.035, 0.06), (0.015, 0.03), (0.58, 0.7), "#8d9093").moved(y=width / 2 - 0.1))


def window_town(rng: Rng) -> Model:
    return _window(scenery.town(rng, 960, 900, "day"), 1.3, 2, "#bdbfbf")


def window_hills(rng: Rng) -> Model:
    return _window(scenery.hills(rng, 980, 800, "day"), 1.5, 3, "#a88a62")


def window_blind(rng: Rng) -> Model:
    model = _window(scenery.town(rng, 700, 900, "autumn"), 1.0, 1, "#55595e")
    for z in np.arange(0.84, 1.24, 0.04):
        model.add(box(0.028, 0.88, 0.002, "#d9d7cd").turned(y=50).moved(0.062, 0, z))
    return model.add(box((0.05, 0.085), 0.9, (1.23, 1.27), "#c2c1b9"))


def lamp(rng: Rng) -> Model:
    y, x = np.mgrid[-1:1:192j, -1:1:192j]
    diffuser = tinted("#fffdf4", -0.05 * (x**6 + y**6))
    model = Model("lamp", 3, atlas_size=256, glows=True).add(box(0.6, 0.6, (0.004, 0.035), "#c8c8c5"), "box")
    return model.add(box(0.55, 0.55, (0, 0.004), WHITE, bottom=diffuser))


BUILDERS = (door_oak, door_glazed, window_town, window_hills, window_blind, lamp)
