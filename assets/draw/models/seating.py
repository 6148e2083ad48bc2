"""Seats, and the other furniture that carries nothing."""

import numpy as np

from ..chance import Rng
from ..materials import speckled, wood
from .model import Model
from .parts import BIRCH, BLACK, STEEL, WALNUT, flowerpot, leaf, leaf_veins, legs
from .shape import Shape
from .solids import box, curve, cylinder, lathe, sphere, tube


def sofa(rng: Rng) -> Model:
    model, cloth = Model("furniture", 45), speckled(rng, "#667684", 0.05, 384)
    model.add(legs(0.62, 1.4, 0.12, (0.016, 0.025), WALNUT), "box")
    model.add(box(0.74, 1.36, (0.12, 0.3), cloth, 0.02), "box")
    model.add(box((-0.38, -0.24), 1.38, (0.14, 0.76), cloth, 0.04, 2), "box")
    for side in (-1, 1):
        model.add(box(0.78, 0.15, (0.11, 0.6), cloth, 0.045, 2).moved(y=0.725 * side), "box")
        model.add(box((-0.22, 0.4), 0.645, (0.295, 0.44), cloth, 0.05, 2).moved(y=0.325 * side), "box")
        model.add(
            box(0.16, 0.635, 0.42, cloth, 0.065, 2).turned(y=-12).moved(-0.17, 0.325 * side, 0.63), "box"
        )
    cushion = box(0.11, 0.34, 0.34, speckled(rng, "#c2a565", 0.05, 128), 0.05, 2)
    return model.add(cushion.turned(y=-22, z=-20).moved(0, 0.43, 0.6))


def chair(rng: Rng) -> Model:
    model, ply = Model("furniture", 5), wood(rng, BIRCH)
    model.add(legs(0.36, 0.36, 0.44, (0.011, 0.011), BLACK), "box")
    model.add(box(0.42, 0.42, (0.44, 0.462), ply, 0.01, 2), "box")
    for y in (-0.15, 0.15):
        model.add(tube([(-0.19, y, 0.45), (-0.205, y, 0.6), (-0.24, y, 0.8)], 0.01, BLACK))
    return model.add(box(0.016, 0.41, 0.19, ply, 0.007, 2).turned(y=-10).moved(-0.213, 0, 0.75), "box")


def office_chair(rng: Rng) -> Model:
    model, cloth = Model("furniture", 12), speckled(rng, "#3b4252", 0.07)
    spoke = tube([(0, 0, 0.11), (0.28, 0, 0.065)], (0.024, 0.015), BLACK, 8)
    spoke += cylinder(0.027, -0.02, 0.02, BLACK, 10).turned(x=90).moved(0.27, 0, 0.027)
    model.add(sum((spoke.turned(z=72 * index) for index in range(5)), Shape()), "cylinder")
    model.add(cylinder(0.024, 0.09, 0.44, STEEL), "cylinder")
    model.add(box(0.46, 0.47, (0.43, 0.51), cloth, 0.038, 2), "box")
    model.add(box(0.06, 0.43, 0.44, cloth, 0.029, 2).turned(y=-8).moved(-0.24, 0, 0.8), "box")
    model.add(tube(curve([(-0.1, 0, 0.42), (-0.26, 0, 0.46), (-0.28, 0, 0.78)], 7), 0.018, BLACK, 8))
    for side in (-1, 1):
        model.add(
            tube(
                curve([(0, 0.2 * side, 0.44), (0, 0.27 * side, 0.5), (0, 0.275 * side, 0.66)], 5),
                0.012,
                BLACK,
            )
        )
        model.add(box(0.25, 0.055, (0.655, 0.68), BLACK, 0.01).moved(y=0.275 * side))
    return model


def potted_plant(rng: Rng) -> Model:
    model = Model("furniture", 9).add(flowerpot(0.17, 0.3, speckled(rng, "#b9b4a8")), "cylinder")
    greens = [leaf_veins(colour) for colour in ("#3d6a38", "#2f5a34", "#527c3e")]
    for index, height in enumerate(np.linspace(0.45, 0.95, 30)):
        reach = rng.uniform(0.04, 0.12)
        stalk = tube(
            [(0.02, 0, 0.26), (0.4 * reach, 0, 0.8 * height), (reach, 0, height)], 0.004, "#4d6a35", 4
        )
        blade = leaf(rng.uniform(0.19, 0.25), 0.11, greens[index % 3], droop=0.45)
        blade = blade.turned(x=rng.normal(0, 20), y=-15 - 1.5 * index).moved(reach, 0, height)
        model.add((stalk + blade).turned(z=137.5 * index))
    return model.collide("cylinder", 0.3, 0.3, (0.3, 0.9))


def waste_bin(rng: Rng) -> Model:
    outside = [(0, 0), (0.115, 0), (0.145, 0.32), (0.152, 0.322), (0.152, 0.334), (0.14, 0.334)]
    model = Model("furniture", 1.2).add(lathe(outside, speckled(rng, "#6a6e73")), "cylinder")
    model.add(lathe([(0.14, 0.334), (0.112, 0.02), (0, 0.02)], BLACK))
    for x, y, z in ((0.05, 0.04, 0.25), (-0.05, 0.02, 0.27), (0, -0.06, 0.24)):
        model.add(
            sphere(0.055, speckled(rng, "#dcdad2", 0.08, 32), 8).turned(*rng.uniform(0, 90, 3)).moved(x, y, z)
        )
    return model


def coat_stand(rng: Rng) -> Model:
    model, timber = Model("furniture", 7), wood(rng, WALNUT, 128)
    model.add(lathe([(0, 0), (0.2, 0), (0.2, 0.02), (0.03, 0.05), (0, 0.05)], BLACK), "cylinder")
    model.add(tube([(0, 0, z) for z in np.linspace(0.04, 1.72, 4)], 0.02, timber), "cylinder")
    hook = tube(curve([(0, 0, 1.56), (0.1, 0, 1.6), (0.16, 0, 1.72)], 6), 0.009, timber, 6)
    for angle in range(0, 360, 60):
        model.add((hook + sphere(0.016, timber, 8).moved(0.16, 0, 1.72)).turned(z=angle))
    cloth = speckled(rng, "#8a7355", 0.05)
    drape = curve([(0.17, 0.72), (0.155, 1.1), (0.16, 1.42), (0.07, 1.56), (0, 1.63)], 10)
    coat = lathe([(0, 0.72), *drape], cloth, 28).scaled(x=0.45)
    coat = coat.warped(
        lambda p: p + 0.014 * np.sin(60 * p[..., 1:2]) * (1.6 - p[..., 2:]) * np.array([1, 0, 0])
    )
    for side in (-1, 1):
        sleeve = curve([(0, 0.11 * side, 1.46), (0.015, 0.17 * side, 1.3), (0.04, 0.17 * side, 0.92)], 6)
        coat += tube(sleeve, (0.045, 0.036), cloth)
    return model.add(coat.moved(0.1))


BUILDERS = (sofa, chair, office_chair, potted_plant, waste_bin, coat_stand)
