"""Traces rays from surfaces to the lamps and into the room, against boxes.

Each lamp is sampled at sixteen points, and the ambient light in sixteen directions. A flat surface deals the
samples out over each 4 × 4 texels, so that one ray to a texel, and a blur of that size, give soft shadows.

A `frame` is four rows: the first texel's centre, the steps to the next column and row, and the normal.
"""

import numpy as np

from fovsim.compiled import compiled
from fovsim.sim.render.raster.simd import (
    WIDTH,
    Lanes,
    as_bits,
    at_least,
    at_most,
    lane_numbers,
    load,
    store,
    where,
)
from fovsim.sim.render.shadows.casters import AXES, CENTRE, HALF
from fovsim.sim.world.plan import direct_light

PATTERN = 4
MAX_LAMPS = 30  # a bit for each, and one for the ambient light
_AMBIENT_REACH = 0.9  # metres; what is further off gives back about as much light as it hides
_AMBIENT_LOSS = 0.7  # even the darkest corner keeps some light that has bounced
_LEAST_AMBIENT = 0.1


def _samples() -> tuple[np.ndarray, np.ndarray]:
    """(3, 16) each: points spread through the cube ±1, and cosine-weighted directions about z."""
    order = (np.array([0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5]) + 0.5) / 16  # Bayer's
    spread = (np.outer([1, 7, 3], order * 16 - 0.5) % 16 + 0.5) / 16
    radius, angle = np.sqrt(spread[0]), 2 * np.pi * spread[1]
    directions = np.array([radius * np.cos(angle), radius * np.sin(angle), np.sqrt(1 - spread[0])])
    return 2 * spread - 1, directions * _AMBIENT_REACH * (0.25 + 0.75 * spread[2])


_SPREAD, _DIRECTIONS = _samples()


def lamp_samples(centres: np.ndarray, half_sizes: np.ndarray) -> np.ndarray:
    """(lamps, 3, 16)"""
    return centres[..., None] + half_sizes[..., None] * _SPREAD


def ambient_samples(axes: np.ndarray) -> np.ndarray:
    """(3, 16) offsets, about the last of three unit rows."""
    return axes.T @ _DIRECTIONS


@compiled(error_model="numpy")
def _dot(a: np.ndarray, i: int, x: float, y: float, z: float) -> float:
    return a[i, 0] * x + a[i, 1] * y + a[i, 2] * z


@compiled(error_model="numpy")
def _slab(start: Lanes, step: Lanes, half: float, enters: Lanes, leaves: Lanes) -> tuple[Lanes, Lanes]:
    inverse = (step * 0 - 1) / step
    first, second = (start + half) * inverse, (start - half) * inverse
    return at_least(at_most(first, second), enters), at_most(at_least(first, second), leaves)


@compiled(error_model="numpy")
def _hits(box: np.ndarray, starts: tuple, steps: tuple) -> Lanes:
    """Whether each segment, in the box's own frame, passes through it."""
    enters, leaves = lane_numbers() * 0, lane_numbers() * 0 + 1
    enters, leaves = _slab(starts[0], steps[0], box[HALF, 0], enters, leaves)
    enters, leaves = _slab(starts[1], steps[1], box[HALF, 1], enters, leaves)
    enters, leaves = _slab(starts[2], steps[2], box[HALF, 2], enters, leaves)
    return enters < leaves


@compiled(error_model="numpy")
def _turned(box: np.ndarray, x: float, y: float, z: float) -> tuple[float, float, float]:
    return _dot(box, AXES, x, y, z), _dot(box, AXES + 1, x, y, z), _dot(box, AXES + 2, x, y, z)


@compiled(error_model="numpy")
def _turned_lanes(box: np.ndarray, vectors: np.ndarray, first: int) -> tuple[Lanes, Lanes, Lanes]:
    x, y, z = load(vectors, first), load(vectors, first + WIDTH), load(vectors, first + 2 * WIDTH)
    return (
        x * box[AXES, 0] + y * box[AXES, 1] + z * box[AXES, 2],
        x * box[AXES + 1, 0] + y * box[AXES + 1, 1] + z * box[AXES + 1, 2],
        x * box[AXES + 2, 0] + y * box[AXES + 2, 1] + z * box[AXES + 2, 2],
    )


@compiled(error_model="numpy")
def _reach(box: np.ndarray, to_map: np.ndarray, bounds: np.ndarray) -> None:
    """The least and the greatest column, row and height of a box."""
    for axis in range(3):
        middle = _dot(to_map, axis, box[CENTRE, 0], box[CENTRE, 1], box[CENTRE, 2]) + to_map[axis, 3]
        x, y, z = _turned(box, to_map[axis, 0], to_map[axis, 1], to_map[axis, 2])
        half = abs(x) * box[HALF, 0] + abs(y) * box[HALF, 1] + abs(z) * box[HALF, 2]
        bounds[axis, 0], bounds[axis, 1] = middle - half, middle + half


@compiled(error_model="numpy")
def _shadow_span(box: np.ndarray, lamp: np.ndarray, axis: int) -> tuple[float, float]:
    """The columns or the rows that the box can hide from some of the lamp. Both are as `_reach` gives."""
    least = lamp[2, 1] / (lamp[2, 1] - max(box[2, 0], 0.0))
    most = max(lamp[2, 0], 1e-3) / max(lamp[2, 0] - box[2, 1], 1e-6)
    before, after = box[axis, 0] - lamp[axis, 1], box[axis, 1] - lamp[axis, 0]
    return lamp[axis, 1] + min(before * least, before * most), lamp[axis, 0] + max(
        after * least, after * most
    )


@compiled(error_model="numpy")
def block(
    boxes: np.ndarray,
    frame: np.ndarray,
    to_map: np.ndarray,
    lamps: np.ndarray,
    ends: np.ndarray,
    blocked: np.ndarray,
) -> None:
    """Sets a bit of `blocked` for each lamp that a box hides from a texel, and the next for ambient light.

    `to_map` is (3, 4), from the world to column, row and height. `lamps` are boxes. `ends` is float32
    (lamps + 1, 4, 3, 16): each lamp's samples, and last the ambient offsets, for each row of the pattern.
    """
    rows, columns = blocked.shape
    bounds, lamp_bounds = np.empty((3, 2)), np.empty((len(lamps), 3, 2))
    for lamp in range(len(lamps)):
        _reach(lamps[lamp], to_map, lamp_bounds[lamp])
    margin = _AMBIENT_REACH / np.sqrt(min(_dot(frame, 1, *_row(frame, 1)), _dot(frame, 2, *_row(frame, 2))))
    for box in boxes:
        _reach(box, to_map, bounds)
        if bounds[2, 1] <= 0:
            continue
        cx, cy, cz = _turned(box, box[CENTRE, 0], box[CENTRE, 1], box[CENTRE, 2])
        origin, across = _turned(box, *_row(frame, 0)), _turned(box, *_row(frame, 1))
        down = _turned(box, *_row(frame, 2))
        for lamp in range(len(lamps) + 1):
            is_ambient = lamp == len(lamps)
            if bounds[2, 0] >= (_AMBIENT_REACH if is_ambient else max(lamp_bounds[lamp, 2, 1], 0.0)):
                continue
            if is_ambient:
                left, right = bounds[0, 0] - margin, bounds[0, 1] + margin
                top, bottom = bounds[1, 0] - margin, bounds[1, 1] + margin
            elif lamp_bounds[lamp, 2, 1] > 0:
                left, right = _shadow_span(bounds, lamp_bounds[lamp], 0)
                top, bottom = _shadow_span(bounds, lamp_bounds[lamp], 1)
            else:
                continue
            first, last = (
                int(min(max(left, 0), columns)) // WIDTH * WIDTH,
                int(min(max(right + 1, 0), columns)),
            )
            for y in range(int(min(max(top, 0), rows)), int(min(max(bottom + 1, 0), rows))):
                end = _turned_lanes(box, ends, (lamp * PATTERN + y % PATTERN) * 3 * WIDTH)
                for x in range(first, last, WIDTH):
                    xs = lane_numbers() + x
                    px = xs * across[0] + (origin[0] + y * down[0])
                    py = xs * across[1] + (origin[1] + y * down[1])
                    pz = xs * across[2] + (origin[2] + y * down[2])
                    steps = end if is_ambient else (end[0] - px, end[1] - py, end[2] - pz)
                    hit, old = _hits(box, (px - cx, py - cy, pz - cz), steps), load(blocked, y * columns + x)
                    store(blocked, y * columns + x, where(hit, old | 1 << lamp, old))


@compiled(error_model="numpy")
def _row(rows: np.ndarray, i: int) -> tuple[float, float, float]:
    return rows[i, 0], rows[i, 1], rows[i, 2]


@compiled(fastmath=True, error_model="numpy")
def _shares(point: tuple, normal: tuple, sources: np.ndarray, unevenness: float, shares: np.ndarray) -> None:
    """The share of a point's light that goes with each lamp, and last with the ambient light."""
    total = ambient = max(1 - unevenness, _LEAST_AMBIENT)
    for lamp in range(len(sources)):
        shares[lamp] = unevenness * direct_light(sources, lamp, point, normal)
        total += shares[lamp]
    shares[len(sources)] = _AMBIENT_LOSS * ambient
    for lamp in range(len(sources) + 1):
        shares[lamp] /= total


@compiled(error_model="numpy")
def light_left(
    blocked: np.ndarray, frame: np.ndarray, sources: np.ndarray, unevenness: float, left: np.ndarray
) -> None:
    """The share of each texel's light that `blocked` leaves it."""
    rows, columns = blocked.shape
    shares, weights = np.empty(len(sources) + 1), np.empty((len(sources) + 1, WIDTH), np.float32)
    for top in range(0, rows, PATTERN):
        for x in range(0, columns, WIDTH):
            for lane in range(0, WIDTH, PATTERN):
                across, down = x + lane + 1.5, top + 1.5
                point = (
                    frame[0, 0] + across * frame[1, 0] + down * frame[2, 0],
                    frame[0, 1] + across * frame[1, 1] + down * frame[2, 1],
                    frame[0, 2] + across * frame[1, 2] + down * frame[2, 2],
                )
                _shares(point, _row(frame, 3), sources, unevenness, shares)
                for lamp in range(len(shares)):
                    for column in range(lane, lane + PATTERN):
                        weights[lamp, column] = shares[lamp]
            for y in range(top, min(top + PATTERN, rows)):
                bits, light = load(blocked, y * columns + x), lane_numbers() * 0 + 1
                for lamp in range(len(shares)):
                    light = where((bits & 1 << lamp) > 0, light - load(weights, lamp * WIDTH), light)
                store(left, y * columns + x, light)


@compiled(error_model="numpy")
def light_left_at(
    points: np.ndarray,
    boxes: np.ndarray,
    sources: np.ndarray,
    unevenness: float,
    ends: np.ndarray,
) -> np.ndarray:
    """The same for small things. `ends` is float32 (lamps + 1, 3, 16). A box round a point is its own."""
    left, shares = np.ones(len(points)), np.empty(len(sources) + 1)
    masks = np.empty(len(shares), np.int64)
    for index in range(len(points)):
        point = _row(points, index)
        masks[:] = 0
        for box in boxes:
            px, py, pz = _turned(box, *point)
            cx, cy, cz = _turned(box, *_row(box, CENTRE))
            if abs(px - cx) < box[HALF, 0] and abs(py - cy) < box[HALF, 1] and abs(pz - cz) < box[HALF, 2]:
                continue
            starts = (
                lane_numbers() * 0 + (px - cx),
                lane_numbers() * 0 + (py - cy),
                lane_numbers() * 0 + (pz - cz),
            )
            for lamp in range(len(shares)):
                end = _turned_lanes(box, ends, lamp * 3 * WIDTH)
                steps = end if lamp == len(sources) else (end[0] - px, end[1] - py, end[2] - pz)
                masks[lamp] |= as_bits(_hits(box, starts, steps))
        _shares(point, (0.0, 0.0, 1.0), sources, unevenness, shares)
        for lamp in range(len(shares)):
            for lane in range(WIDTH):
                left[index] -= shares[lamp] / WIDTH * (masks[lamp] >> lane & 1)
    return left
