"""Textures and lights the triangle found at each pixel."""

import numpy as np
from numba import njit

from fovsim.sim.raster import triangles
from fovsim.sim.raster.lanes import (
    WIDTH,
    Lanes,
    at_least,
    at_most,
    convert,
    floor,
    lane_numbers,
    leading_run,
    load,
    store,
)
from fovsim.sim.raster.pixels import bilinear, illuminate


@njit(cache=True, inline="always")
def _plane(records: np.ndarray, record: int, field: int, xs: Lanes, y: float) -> Lanes:
    return xs * records[record, field] + (records[record, field + 1] * y + records[record, field + 2])


@njit(cache=True, inline="always")
def _texel_position(coordinate: Lanes, size: int) -> Lanes:
    """In 256ths of a texel, counting the one-texel border. Coordinates repeat outside [0, 1)."""
    fraction = at_most(at_least(coordinate - floor(coordinate), 0), 1)
    return convert(fraction * (256 * size) + 128, np.int32)


@njit(cache=True, error_model="numpy")
def shade(
    records: np.ndarray,
    nearest: np.ndarray,
    inverse_depth: np.ndarray,
    mipmaps: np.ndarray,
    width: int,
    gains: tuple[float, float, float],
    colour: np.ndarray,
) -> None:
    """Fills `colour`. `mipmaps[part, level]` is (address, width, height), as `Texture.levels` gives.

    Each row takes two passes. The first walks runs of one triangle and notes where each pixel's texels lie,
    overshooting into the next run, which overwrites it. The second fetches them in full vectors.
    """
    height, stride = nearest.shape
    upper, lower = np.empty(stride, np.int64), np.empty(stride, np.int64)
    fractions, lights = np.empty(stride, np.int32), np.empty(stride, np.float32)
    for y in range(height):
        x = 0
        while x < width:
            record = nearest[y, x]
            part = int(records[record, triangles.PART])
            closeness = inverse_depth[y, x]
            texels = np.float32(mipmaps[part, 0, 1] * mipmaps[part, 0, 2])
            footprint = records[record, triangles.TEXEL_RATE] * texels / (closeness * closeness * closeness)
            # The float's exponent is log2 of the texels under a pixel; each level divides them by four.
            exponent = int(np.float32(footprint).view(np.int32) >> 23 & 255) - 127
            level = min(max((exponent + 1) >> 1, 0), mipmaps.shape[1] - 1)
            address, columns, rows = mipmaps[part, level, 0], mipmaps[part, level, 1], mipmaps[part, level, 2]

            xs = lane_numbers() + (np.float32(x) - records[record, triangles.ORIGIN_X])
            down = np.float32(y) - records[record, triangles.ORIGIN_Y]
            depth = (xs * 0 + 1) / _plane(records, record, triangles.INVERSE_DEPTH, xs, down)
            u = _texel_position(_plane(records, record, triangles.U, xs, down) * depth, columns)
            v = _texel_position(_plane(records, record, triangles.V, xs, down) * depth, rows)
            addresses = convert(((v >> 8) * (columns + 2) + (u >> 8)) << 2, np.int64) + address
            store(upper, x, addresses)
            store(lower, x, addresses + 4 * (columns + 2))
            store(fractions, x, (u & 255) | ((v & 255) << 8))
            store(lights, x, at_least(_plane(records, record, triangles.LIGHT, xs, down) * depth, 0))
            x += min(leading_run(load(nearest, y * stride + x) == record), WIDTH)
        # The last vector of the row reads past the last run's notes.
        upper[width : width + WIDTH] = lower[width : width + WIDTH] = upper[0]
        for x in range(0, width, WIDTH):
            shares = load(fractions, x)
            albedo = bilinear(load(upper, x), load(lower, x), shares & 255, shares >> 8)
            store(colour, y * stride + x, illuminate(albedo, load(lights, x), gains))
