"""Small office things that fill shelves and tables."""

import numpy as np

from .. import pictograms, prose
from ..canvas import Canvas
from ..chance import Rng
from ..materials import speckled, wood
from ..pictograms import Pen
from . import parts
from .model import Model
from .parts import BLACK, PAPER, STEEL, WHITE, label
from .shape import Shape
from .solids import box, curve, cylinder, disc, lathe, sphere, tube


def binders(rng: Rng) -> Model:
    row = Shape()
    for index, (colour, title) in enumerate(
        (("#2f4f7c", "Orders"), ("#35373b", "Trials"), ("#8c3a34", "Manuals"))
    ):
        spine = Canvas(100, 460, colour)
        spine.paste(label(title, PAPER, BLACK, 260, 72).rotate(90, expand=True), (14, 30, 86, 290))
        spine.disc(50, 375, 22, "#111111", STEEL, 5)
        row += box(0.24, 0.064, (0, 0.29), colour, 0.004, 2, front=spine.image(), top=PAPER).moved(
            y=0.066 * index
        )
    return Model("clutter", 2.4).add(row, "box")


def book_stack(rng: Rng) -> Model:
    stack, z, edges = Shape(), 0.0, parts.page_edges(rng)
    for index, (cloth, spine) in enumerate(parts.spines(rng, 4)):
        thickness, length = rng.uniform(0.022, 0.04), 0.23 - 0.012 * index
        flat = spine.rotate(90, expand=True)
        book = box(
            0.7 * length, length, (z, z + thickness), edges, 0.003, 2, front=flat, top=cloth, bottom=cloth
        )
        stack += book.turned(z=rng.uniform(-9, 9))
        z += thickness
    return Model("clutter", 1.8).add(stack, "box")


def book_row(rng: Rng) -> Model:
    return Model("clutter", 2.5).add(parts.book_row(rng, parts.spines(rng, 9), 0.25, 0.22, 0.002), "box")


def carton(rng: Rng) -> Model:
    card, front, top = speckled(rng, "#b39468"), Canvas(400, 270), Canvas(256, 200)
    front.paste(card)
    front.rect((30, 40, 230, 180), WHITE)
    front.paragraph((40, 48, 225, 125), f"Goods inward, Unit 7, {prose.place(rng)} Works", 18, BLACK, "mono")
    parts.barcode(rng, front, (36, 124, 224, 176))
    front.text(200, 228, "HANDLE WITH CARE", 28, "#4a3826", "bold")
    pictograms.drop(Pen(front, 270, 60, 100, "#4a3826"))
    top.paste(card)
    top.rect((0, 78, 256, 122), "#9a7643")
    top.line([(0, 100), (256, 100)], "#6b5230")
    face = front.image()
    shape = box(0.17, 0.22, (0, 0.15), card, 0.003, 4, front=face, back=face, top=top.image())
    return Model("clutter", 0.9).add(shape, "box")


def archive_box(rng: Rng) -> Model:
    front = Canvas(360, 260, "#d9d7cf")
    front.rect((125, 70, 235, 104), "#3a3835", radius=17)
    front.paste(label("Receipts", WHITE, "#2a4a94"), (80, 140, 280, 220))
    front.rect((80, 140, 280, 220), None, "#77756f", 3)
    body = box(0.23, 0.19, (0, 0.135), "#d9d7cf", 0.003, 3, front=front.image())
    lid = box(0.238, 0.198, (0.11, 0.142), speckled(rng, "#69747c"), 0.003, 3)
    return Model("clutter", 1.1).add(body + lid, "box")


def jar(rng: Rng) -> Model:
    contents = speckled(rng, "#8a6a3c", 0.22, 192)
    wall = [(0, 0), (0.042, 0), (0.048, 0.003), (0.05, 0.01), (0.05, 0.105), (0.047, 0.116), (0.04, 0.124)]
    lid = [
        (0, 0.123),
        (0.043, 0.123),
        (0.043, 0.138),
        (0.041, 0.14),
        (0.035, 0.14),
        (0.034, 0.139),
        (0, 0.139),
    ]
    band = lathe(
        [(0.0506, 0.035), (0.0506, 0.085)], label("     Brass screws M4     ", PAPER, BLACK, 480, 80), 40
    )
    return Model("clutter", 0.6).add(lathe(wall, contents, 40) + band + lathe(lid, STEEL, 40), "cylinder")


def pen_pot(rng: Rng) -> Model:
    wall = [(0, 0), (0.04, 0), (0.04, 0.1), (0.037, 0.1), (0.037, 0.006), (0, 0.006)]
    model = Model("clutter", 0.2).add(lathe(wall, speckled(rng, "#43464b", 0.08), 48), "cylinder")
    for index, colour in enumerate(("#d9ad35", "#2a4a94", "#b23a34", BLACK, "#3f7a52", "#d9ad35", WHITE)):
        length = rng.uniform(0.125, 0.15)
        pencil = cylinder(0.004, 0, length, colour, 8) + lathe(
            [(0.004, length), (0, length + 0.016)], "#d6bd93", 8
        )
        model.add(pencil.turned(y=rng.uniform(4, 10)).moved(0.014, 0, 0.008).turned(z=51 * index))
    return model


def paper_tray(rng: Rng) -> Model:
    trays = Shape()
    for z in (0, 0.06):
        trays += box(0.25, 0.19, (z, z + 0.005), "#4b4f55", 0.002)
        trays += box((-0.127, -0.121), 0.188, (z + 0.001, z + 0.058), "#4b4f55", 0.002)
        for y in (-0.095, 0.095):
            trays += box(0.244, 0.006, (z + 0.002, z + 0.061), "#4b4f55", 0.002).moved(y=y)
        trays += box(0.235, 0.168, (z + 0.005, z + 0.025), WHITE, top=parts.printed_page(rng))
    return Model("clutter", 0.8).add(trays, "box")


def cactus(rng: Rng) -> Model:
    skin = Canvas(384, 192, "#4f7a48")
    for x in range(0, 385, 32):
        skin.line([(x, 0), (x, 192)], "#385c37", 8)
        for y in range(6, 192, 12):
            skin.disc(x + 16, y, 1.8, "#e0dcb4")
    ribs = skin.image()
    model = Model("clutter", 0.6).add(
        parts.flowerpot(0.05, 0.08, speckled(rng, "#b06b48", size=128)), "cylinder"
    )
    model.add(sphere(0.028, ribs).scaled(z=2.2).moved(z=0.115), "cylinder")
    return model.add(sphere(0.014, ribs, 14).scaled(z=2).turned(x=-35).moved(0, 0.033, 0.135))


def oscilloscope(rng: Rng) -> Model:
    panel = Canvas(460, 250, "#cfcfca")
    panel.rect((20, 25, 280, 215), "#16241f", BLACK, 5)
    for column, row in np.ndindex(8, 6):
        panel.rect((26 + 31 * column, 30 + 30 * row, 57 + 31 * column, 60 + 30 * row), None, "#31473e", 0.5)
    xs = np.linspace(28, 272, 120)
    panel.line(np.column_stack([xs, 120 + 50 * np.sin(xs / 14)]), "#dfd35a", 2)
    for x, y, word in ((325, 100, "VOLTS"), (405, 100, "TIME"), (325, 200, "LEVEL"), (405, 200, "SHIFT")):
        panel.text(x, y, word, 14, BLACK)
    model = Model("clutter", 2.2).add(
        box(0.12, 0.26, (0, 0.14), "#8f9396", 0.008, 3, front=panel.image()), "box"
    )
    for across, z in ((0.054, 0.105), (0.099, 0.105), (0.054, 0.05), (0.099, 0.05)):
        model.add(cylinder(0.011, 0.059, 0.073, "#4b4f55").turned(y=90).moved(0, across, z))
    return model


def loudspeaker(rng: Rng) -> Model:
    model = Model("clutter", 1.6).add(
        box(0.13, 0.12, (0, 0.2), wood(rng, parts.WALNUT), 0.006, 2, front=BLACK), "box"
    )
    for radius, z in ((0.046, 0.068), (0.021, 0.158)):
        cone = np.multiply([(1, 0), (0.95, 0.008), (0.82, 0.008), (0.3, 0.002)], (radius, 1))
        driver = lathe(cone, "#55575b").turned(y=90) + disc(0.32 * radius, STEEL).moved(0.003)
        model.add(driver.moved(0.065, 0, z))
    return model


def desk_lamp(rng: Rng) -> Model:
    enamel = "#51706b"
    model = Model("clutter", 1.2, atlas_size=128)
    model.add(lathe([(0, 0), (0.07, 0), (0.07, 0.012), (0.015, 0.024), (0, 0.024)], enamel), "cylinder")
    model.add(
        tube(
            curve([(-0.03, 0, 0.015), (-0.05, 0, 0.17), (-0.02, 0, 0.26), (0.025, 0, 0.265)], 12),
            0.005,
            STEEL,
        )
    )
    hood = lathe(curve([(0.048, -0.07), (0.036, -0.025), (0.018, 0), (0, 0.005)], 7), enamel)
    hood += lathe([(0, -0.03), (0.048, -0.07)], WHITE)
    return model.add(hood.turned(y=-25).moved(0.025, 0, 0.265)).collide("cylinder", 0.04, 0.04, (0.024, 0.27))


BUILDERS = (
    binders, book_stack, book_row, carton, archive_box, jar, pen_pot, paper_tray, cactus, oscilloscope,
    loudspeaker, desk_lamp,
)  # fmt: skip
