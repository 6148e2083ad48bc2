"""Textures and lights the triangle found at each pixel."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fovsim.compiled import compiled
from fovsim.sim.render.raster import triangles
from fovsim.sim.render.raster.filtering import bilinear
from fovsim.sim.render.raster.shadow_rows import read_row
from fovsim.sim.render.raster.simd import (
    WIDTH,
    Lanes,
    as_bits,
    at_least,
    convert,
    floor,
    illuminate,
    lane_numbers,
    load,
    prefetch,
    prefetch_first,
    store,
)

_ROWS_AHEAD = 3  # of texels, which the next rows of pixels will most likely want


@compiled(inline="always")
def _plane(records: np.ndarray, record: np.uint32, field: int, xs: Lanes, y: float) -> Lanes:
    return xs * records[record, field] + (records[record, field + 1] * y + records[record, field + 2])


@compiled(inline="always")
def _texel_position(coordinate: Lanes, size: int) -> Lanes:
    """In 256ths of a texel, counting the one-texel border. Coordinates repeat outside [0, 1)."""
    fraction = at_least(coordinate - floor(coordinate), 0)
    return convert(fraction * (256 * size) + 128, np.int32)


@compiled()
def _choose_levels(records: np.ndarray, mipmaps: np.ndarray) -> np.ndarray:
    """For each triangle, the mipmap level that has about one texel to a pixel."""
    chosen = np.empty((len(records), 3), np.int64)
    for record in range(len(records)):
        part = int(records[record, triangles.PART])
        texels = records[record, triangles.FOOTPRINT] * mipmaps[part, 0, 1] * mipmaps[part, 0, 2]
        level = 0
        while texels > 2 and level < mipmaps.shape[1] - 1:
            texels, level = texels / 4, level + 1
        for column in range(3):
            chosen[record, column] = mipmaps[part, level, column]
    return chosen


@compiled()
def _dim(records: np.ndarray, surfaces: np.ndarray, dimming: np.ndarray, stride: int) -> np.ndarray:
    """Dims each triangle's light as its part is, and gives where its map's row starts among the readings."""
    starts = np.empty(len(records), np.int64)
    for record in range(len(records)):
        part = int(records[record, triangles.PART])
        starts[record] = (surfaces[part] + 1) * stride
        for field in range(triangles.LIGHT, triangles.LIGHT + 3):
            records[record, field] *= dimming[part]
    return starts


@compiled(error_model="numpy")
def shade(
    records: np.ndarray,
    nearest: np.ndarray,
    mipmaps: np.ndarray,
    shading: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int],
    width: int,
    gains: tuple[float, float, float],
    colour: np.ndarray,
) -> None:
    """Fills `colour`. `mipmaps[part, level]` is (address, width, height), as `Texture.levels` gives.

    `shading` is the `surfaces`, `dimming` and `layouts` of `Shadows`, then the maps' homographies, and the
    rows between readings of a map. Each pixel's fourth byte is the low byte of its part's number.

    Each row takes two passes. The first walks runs of one triangle and notes where each pixel's texels lie,
    overshooting into the next run, which overwrites it. The second fetches them in full vectors.
    """
    height, stride = nearest.shape
    surfaces, dimming, layouts, to_maps, apart = shading
    levels = _choose_levels(records, mipmaps)
    starts = _dim(records, surfaces, dimming, stride)
    upper, lower = np.empty(stride, np.int64), np.empty(stride, np.int64)
    fractions, lights = np.empty(stride, np.int32), np.empty(stride, np.float32)
    run_ends = np.empty(stride, np.int64)  # a bit for each of the 32 pixels from every sixteenth
    shadows = np.ones((2, len(layouts) + 1, stride), np.float32)  # the first of each is for no map
    for y in range(height):
        band, between = y // apart, np.float32(y % apart / apart)
        if y % apart == 0:
            for reading in range(band + (band > 0), band + 2):
                read_row(layouts, to_maps, reading * apart, apart, width, shadows[reading & 1])
        above, below = (band & 1) * shadows[0].size, (~band & 1) * shadows[0].size
        later = 0
        for x in range(width // WIDTH * WIDTH, -1, -WIDTH):
            same = as_bits(load(nearest, y * stride + x) == load(nearest, y * stride + x + 1))
            run_ends[x // WIDTH] = later = (later & 0xFFFF) << WIDTH | same ^ 0xFFFF
        x = 0
        while x < width:
            record = np.uint32(nearest[y, np.uint64(x)])  # unsigned indices need no wrapping round
            address, columns, rows = levels[record, 0], levels[record, 1], levels[record, 2]
            xs = lane_numbers() + (np.float32(x) - records[record, triangles.ORIGIN_X])
            down = np.float32(y) - records[record, triangles.ORIGIN_Y]
            depth = (xs * 0 + 1) / _plane(records, record, triangles.INVERSE_DEPTH, xs, down)
            u = _plane(records, record, triangles.U, xs, down) * depth
            v = _plane(records, record, triangles.V, xs, down) * depth
            light = at_least(_plane(records, record, triangles.LIGHT, xs, down) * depth, 0)
            part = np.uint32(records[record, triangles.PART])
            first, second = (
                load(shadows, above + starts[record] + x),
                load(shadows, below + starts[record] + x),
            )
            store(lights, x, light * (first + (second - first) * between))
            u, v = _texel_position(u, columns), _texel_position(v, rows)
            addresses = convert(((v >> 8) * (columns + 2) + (u >> 8)) << 2, np.int64) + address
            prefetch_first(addresses + _ROWS_AHEAD * 4 * (columns + 2))
            store(upper, x, addresses)
            store(lower, x, addresses + 4 * (columns + 2))
            store(fractions, x, (u & 255) | ((v & 255) << 8) | (part << 24))
            x += trailing_zeros(run_ends[np.uint64(x >> 4)] >> (x & 15) | 0x8000) + 1
        # The last vector of the row reads past the last run's notes.
        upper[width : width + WIDTH] = lower[width : width + WIDTH] = upper[0]
        for x in range(0, width, WIDTH):
            prefetch(colour, (y + 1) * stride + x)
            prefetch(nearest, (y + 2) * stride + x)
            notes = load(fractions, x)
            albedo = bilinear(upper, lower, x, (0, 0), notes)
            store(colour, y * stride + x, illuminate(albedo, load(lights, x), gains) | (notes & 0xFF000000))
