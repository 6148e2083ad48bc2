"""Walls, floors and ceilings: tiles of 512×512 px that each cover 1×1 m."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from .chance import Rng, rng_for
from .colours import Colour, rgb
from .materials import blend, clouds, noise, picture, tinted, weathered, wood_grain

SIZE = 512
Y, X = (np.mgrid[:SIZE, :SIZE] + 0.5) / SIZE  # metres


def _cells(rng: Rng, columns: int, rows: int, stagger: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """Per pixel: a standard normal value for its cell, and the distance to the cell's edge in px."""
    row, v = np.divmod(Y * rows, 1)
    column, u = np.divmod(X * columns + stagger * row, 1)
    tone = rng.standard_normal((rows, columns))[row.astype(int), column.astype(int) % columns]
    return tone, SIZE * np.minimum(np.minimum(u, 1 - u) / columns, np.minimum(v, 1 - v) / rows)


def _jointed(face: Image.Image, edge: np.ndarray, joint: Colour, width: float) -> Image.Image:
    inside = np.clip(edge - width / 2 + 0.5, 0, 1)[..., None]
    bevel = 1 - 0.08 * np.exp(-np.maximum(edge - width / 2, 0) / 1.5)[..., None]
    return picture(np.asarray(face) * bevel * inside + rgb(joint) * (1 - inside))


def plaster(rng: Rng, colour: Colour, roughness: float = 0.01) -> Image.Image:
    height = clouds(rng, SIZE, 4)
    lit_from_above = height - np.roll(height, 1, axis=0)
    return weathered(rng, tinted(colour, 2 * roughness * lit_from_above), 0.006, 0.006)


def masonry(rng: Rng, colour: Colour, mortar: Colour, columns: int, rows: int, spread: float) -> Image.Image:
    tone, edge = _cells(rng, columns, rows, stagger=0.5)
    face = tinted(colour, spread * (tone + 0.5 * clouds(rng, SIZE, 5)))
    return weathered(rng, _jointed(face, edge + 0.4 * noise(rng, SIZE, 2), mortar, 5), 0.025)


def concrete(rng: Rng) -> Image.Image:
    _, edge = _cells(rng, 1, 2)
    pores = np.clip(noise(rng, SIZE, 1.2) - 2.7, 0, 0.5)
    ties = np.clip(6 - SIZE * np.hypot(X % 0.5 - 0.25, Y % 0.5 - 0.25), 0, 1)
    relief = 0.03 * clouds(rng, SIZE, 20) + 0.012 * noise(rng, SIZE, 3, 50) - 0.6 * pores - 0.25 * ties
    return weathered(rng, _jointed(tinted("#b0afaa", relief), edge, "#92918d", 2))


def boards(rng: Rng, colour: Colour, count: int, stagger: float, grain: float = 1) -> Image.Image:
    """Upright boards. With `stagger` they are 1 m long; without, endless."""
    board, u = np.divmod(X * count, 1)
    edge = SIZE * np.minimum(u, 1 - u) / count
    if stagger:
        along = (Y + stagger * board) % 1
        edge = np.minimum(edge, SIZE * np.minimum(along, 1 - along) + 0.3)
    index = board.astype(int)
    rows = (np.arange(SIZE)[:, None] + rng.integers(SIZE, size=count)[index]) % SIZE
    relief = wood_grain(rng, SIZE)[rows, np.arange(SIZE)] + rng.normal(0, 0.05, count)[index]
    face = tinted(colour, grain * relief)
    red, green, blue = (0.6 * rgb(colour)).astype(int).tolist()
    return _jointed(face, edge, (red, green, blue), 1.6)


def tiles(rng: Rng, colour: Colour, grout: Colour, columns: int, rows: int, veins: float = 0) -> Image.Image:
    tone, edge = _cells(rng, columns, rows)
    face = tinted(colour, 0.015 * tone + veins * clouds(rng, SIZE, 10))
    return weathered(rng, _jointed(face, edge, grout, 2.4), 0.006, 0.004)


def striped_paper(rng: Rng) -> Image.Image:
    wave = np.cos(2 * np.pi * 8 * X)
    stripes = np.clip(8 * wave, 0, 1) + 0.8 * np.clip(60 * (-wave - 0.97), 0, 1)
    return weathered(rng, blend("#e6dfcd", "#c3c9c4", stripes), 0.012, 0.004)


def trellis_paper(rng: Rng) -> Image.Image:
    a, b = np.cos(2 * np.pi * 8 * X), np.cos(2 * np.pi * 6 * Y)
    pattern = np.clip(2 - 12 * np.abs(a + b), 0, 1) + np.clip(12 * (np.abs(a + b) - 1.8), 0, 1)
    return weathered(rng, blend("#a9bcb9", "#d3dcd3", pattern), 0.012, 0.004)


def carpet(rng: Rng, colour: Colour) -> Image.Image:
    tone, edge = _cells(rng, 2, 2)
    turned = (X < 0.5) ^ (Y < 0.5)
    pile = np.where(turned, noise(rng, SIZE, 0.7, 7), noise(rng, SIZE, 7, 0.7))
    return weathered(rng, tinted(colour, 0.05 * pile + 0.02 * tone - 0.12 * (edge < 1)), 0.07)


def linoleum(rng: Rng) -> Image.Image:
    chips = noise(rng, SIZE, 1.3)
    relief = 0.2 * (np.clip(chips - 1.4, 0, 1) - np.clip(-chips - 1.4, 0, 1))
    return weathered(rng, tinted("#9aa59c", relief), 0.015, 0.015)


def ceiling_tiles(rng: Rng, perforated: bool) -> Image.Image:
    _, edge = _cells(rng, 2, 2)
    holes = np.clip(np.cos(2 * np.pi * 48 * X) + np.cos(2 * np.pi * 48 * Y) - 1, 0, 1) * (edge > 22)
    fissures = np.clip(noise(rng, SIZE, 1.6, 0.8) - 1.6, 0, 1)
    face = tinted("#e9e8e3", -0.3 * (holes if perforated else fissures))
    return weathered(rng, _jointed(face, edge, "#cfd0cf", 11), 0.008, 0.004)


SURFACES: dict[str, Callable[[Rng], Image.Image]] = {
    "wall_plaster_white": partial(plaster, colour="#e8e6df"),
    "wall_plaster_sand": partial(plaster, colour="#dfcba4", roughness=0.03),
    "wall_plaster_blue": partial(plaster, colour="#a9bed1"),
    "wall_plaster_sage": partial(plaster, colour="#b8c4a6", roughness=0.018),
    "wall_plaster_clay": partial(plaster, colour="#cfa48e", roughness=0.022),
    "wall_brick_red": partial(masonry, colour="#a2654f", mortar="#b3a899", columns=4, rows=14, spread=0.08),
    "wall_block_cream": partial(masonry, colour="#dcd8c6", mortar="#c2beae", columns=2, rows=4, spread=0.012),
    "wall_concrete": concrete,
    "wall_wood_oak": partial(boards, colour="#c29f72", count=7, stagger=0),
    "wall_tiles": partial(tiles, colour="#d7e3e4", grout="#aab2b2", columns=6, rows=6),
    "wall_paper_stripes": striped_paper,
    "wall_paper_trellis": trellis_paper,
    "floor_oak": partial(boards, colour="#b08a5c", count=8, stagger=0.375, grain=1.2),
    "floor_walnut": partial(boards, colour="#76553c", count=6, stagger=1 / 3, grain=1.5),
    "floor_carpet": partial(carpet, colour="#5e6878"),
    "floor_linoleum": linoleum,
    "floor_stone": partial(tiles, colour="#b7b0a3", grout="#7e7a72", columns=2, rows=2, veins=0.035),
    "ceiling_plaster": partial(plaster, colour="#f0efea"),
    "ceiling_mineral": partial(ceiling_tiles, perforated=False),
    "ceiling_perforated": partial(ceiling_tiles, perforated=True),
}


def write(folder: Path) -> None:
    for name, draw in SURFACES.items():
        draw(rng_for(name)).save(folder / f"{name}.jpg", quality=88, optimize=True)
