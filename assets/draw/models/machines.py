"""Machines that stand against a wall. Warning signs hang beside them."""

import numpy as np

from ..chance import Rng
from ..materials import speckled
from .model import Model
from .parts import BLACK, PAPER, STEEL, label, pull
from .solids import box, cylinder, disc, lathe, tube


def switch_cabinet(rng: Rng) -> Model:
    model, steel = Model("machine", 90), speckled(rng, "#7f8a92", 0.008)
    model.add(box(0.34, 0.76, (0, 0.1), BLACK), "box")
    model.add(box(0.36, 0.8, (0.1, 1.95), steel, 0.005), "box")
    model.add(box((0.18, 0.19), 0.62, (1.35, 1.8), "#2b2f33"))
    model.add(box((0.18, 0.184), 0.3, (1.15, 1.26), BLACK, front=label("MAINS", PAPER, BLACK)))
    for y in (-0.2, 0, 0.2):
        model.add(disc(0.065, "#e8e6dc").moved(0.192, y, 1.67))
        model.add(disc(0.022, "#c9a227").moved(0.192, y, 1.46))
    for z in np.arange(0.25, 0.7, 0.07):
        model.add(box((0.18, 0.186), 0.56, (z, z + 0.025), "#3a4045"))
    return model.add(pull(0.16).moved(0.18, 0.25, 1.0))


def boiler(rng: Rng) -> Model:
    model, enamel = Model("machine", 120), speckled(rng, "#b4b9bb", 0.008)
    model.add(box(0.5, 0.6, (0, 0.35), "#2b2f33", 0.005), "box")
    wall = [(0.27, z) for z in (0.35, 0.85, 1.35, 1.85)]
    model.add(lathe([(0, 0.35), *wall, (0, 1.85)], enamel, 24), "cylinder")
    for z in (0.6, 1.1, 1.6):
        model.add(cylinder(0.276, z, z + 0.07, "#2b2f33", 24))
    for y in (-0.12, 0.12):
        model.add(tube([(0, y, 1.84), (0, y, 2.05), (0, y, 2.25)], 0.035, STEEL))
    model.add(box((0.24, 0.3), 0.22, (1.25, 1.5), BLACK))
    return model.add(disc(0.07, "#e8e6dc").moved(0.302, 0, 1.38))


BUILDERS = (switch_cabinet, boiler)
