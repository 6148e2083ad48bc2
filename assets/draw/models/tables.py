"""Free-standing tables, and the desk."""

import numpy as np
from PIL import Image

from ..canvas import Canvas
from ..chance import Rng
from ..materials import speckled, wood
from ..posters import charts, style
from .model import Model
from .parts import BIRCH, BLACK, OAK, STEEL, WHITE, pull
from .shape import Paint
from .solids import box, cylinder, lathe


def _table(kind: str, depth: float, width: float, height: float, top: Paint, frame: Paint) -> Model:
    model, under = Model(kind, 25 * depth * width, atlas_size=1024), height - 0.03
    model.add(box(depth, width, (under, height), top, 0.004), "box")
    model.add(box(depth - 0.1, width - 0.1, (under - 0.06, under + 0.005), frame))
    for x, y in np.ndindex(2, 2):
        leg = box(0.045, 0.045, (0, under), frame, 0.004)
        model.add(leg.moved((x - 0.5) * (depth - 0.12), (y - 0.5) * (width - 0.12)), "box")
    return model


def table_oak(rng: Rng) -> Model:
    timber = wood(rng, OAK, 768)
    return _table("table", 0.7, 1.2, 0.75, timber, timber).carry(0.66, 1.16, 0.75)


def workbench(rng: Rng) -> Model:
    model = _table("table", 0.6, 1.3, 0.9, speckled(rng, "#c5c7c4", 0.012, 512), "#46586b")
    model.add(box(0.46, 1.16, (0.2, 0.225), wood(rng, BIRCH, 384)), "box")
    return model.carry(0.56, 1.26, 0.9).carry(0.42, 1.08, 0.225)


def table_round(rng: Rng) -> Model:
    model = Model("table", 18, atlas_size=256)
    model.add(lathe([(0, 0), (0.27, 0), (0.27, 0.012), (0.04, 0.035), (0, 0.035)], BLACK), "cylinder")
    model.add(cylinder(0.035, 0.03, 0.775, STEEL), "cylinder")
    model.add(lathe([(0, 0.775), (0.43, 0.775), (0.45, 0.785), (0.45, 0.8)], BIRCH, 48))
    model.add(lathe([(0.45, 0.8), (0, 0.8)], "#dedcd4", 48))
    # The free area is the square inside the rim, on a box like every other surface.
    model.collide("cylinder", 0.9, 0.9, (0.775, 0.796)).collide("box", 0.636, 0.636, (0.775, 0.8))
    return model.carry(0.62, 0.62, 0.8)


def _screen(rng: Rng) -> Image.Image:
    canvas = Canvas(560, 330, BLACK)
    canvas.rect((8, 8, 552, 318), "#252d42")
    charts.curves(rng, canvas, (240, 40, 535, 290), style.NIGHT)
    for row in range(16):
        reading = f"{row:03} pan {rng.uniform(-90, 90):+06.1f} tilt {rng.uniform(-30, 30):+05.1f}"
        canvas.text(20, 32 + 17 * row, reading, 13, "#a9c4b0", "mono", "lm")
    return canvas.image()


def _keys() -> Image.Image:
    canvas = Canvas(440, 140, BLACK)
    for row, letters in enumerate(("1234567890-=<", "QWERTYUIOP[]#", "ASDFGHJKL;'()")):
        for column, letter in enumerate(letters):
            x, y = 8 + 31 * column + 8 * row, 8 + 32 * row
            canvas.rect((x, y, x + 27, y + 27), "#45474c", radius=3)
            canvas.text(x + 13, y + 13, letter, 13, WHITE)
    canvas.rect((110, 104, 320, 131), "#45474c", radius=3)
    return canvas.image()


def desk(rng: Rng) -> Model:
    model = _table("furniture", 0.65, 1.4, 0.74, wood(rng, BIRCH, 512), "#77797c")
    model.add(box(0.5, (0.19, 0.6), (0, 0.62), "#bfc0bd", 0.004), "box")
    for z in (0.03, 0.225, 0.42):
        model.add(
            box((0.25, 0.265), (0.2, 0.59), (z, z + 0.185), WHITE, 0.003)
            + pull(0.12).moved(0.265, 0.395, z + 0.13)
        )
    model.add(box((-0.26, -0.1), (-0.42, -0.18), (0.74, 0.752), BLACK, 0.004), "box")
    model.add(box((-0.22, -0.195), (-0.33, -0.27), (0.75, 1.0), BLACK))
    model.add(box((-0.195, -0.17), (-0.57, -0.03), (0.83, 1.15), BLACK, front=_screen(rng)), "box")
    model.add(box((0.08, 0.22), (-0.56, -0.14), (0.74, 0.756), BLACK, top=_keys()), "box")
    model.add(box((0.1, 0.2), (-0.09, -0.03), (0.74, 0.772), BLACK, 0.015, 2), "box")
    return model.carry(0.6, (0.03, 0.68), 0.74)


BUILDERS = (desk, table_oak, workbench, table_round)
