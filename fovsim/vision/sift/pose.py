"""The pose of the sample that most pairs of features agree on.

A pair has a position, a scale and an orientation, so it proposes a whole affine map by itself.
Voting among those proposals takes the place of RANSAC's random draws: it is repeatable, and it
finds three good pairs among hundreds of bad ones.
"""

from typing import NamedTuple

import numpy as np

from fovsim.vision.core.homography import is_plausible, translation
from fovsim.vision.core.kernel_options import exact
from fovsim.vision.sift.matching import Pairs

LOOSE_RATIO = 0.95  # repeated letters fail the ratio test, but may still confirm a pose
VOTERS = 400
MIN_VOTES = 3
PROPOSALS = 3
TOLERANCE = 3.0  # pixels; coarse features get a little more
AXES_TOLERANCE = 0.45  # relative difference between local linear maps: about 25°, or a scale of 1.5
DRIFT = 0.3  # how far one pair's map may miss another pair, as a share of the distance to it
FLATNESS = 30.0  # holds a fit to few or bunched points near an affine map


class Pose(NamedTuple):
    homography: np.ndarray
    inliers: Pairs
    """One-to-one."""


def find_pose(pairs: Pairs, sample_shape: tuple[int, ...]) -> Pose | None:
    order = np.argsort(pairs.ratios, kind="stable")
    pairs = pairs.take(order[pairs.ratios[order] < LOOSE_RATIO])
    voters = pairs.take(slice(VOTERS))
    votes = np.empty((len(voters.ratios),) * 2, bool)
    _vote(voters.sample_points, voters.image_points, voters.maps, votes)
    best, count = None, 0
    for _ in range(PROPOSALS):
        tally = np.count_nonzero(votes, axis=1)
        if tally.max(initial=0) < max(MIN_VOTES, count):
            break
        backers = votes[tally.argmax()].copy()
        pose = _grow(voters.take(backers), pairs, sample_shape)
        if pose and len(pose.inliers.ratios) > count:
            best, count = pose, len(pose.inliers.ratios)
        votes[backers] = votes[:, backers] = False
    return best


def supporters(homography: np.ndarray, pairs: Pairs) -> Pairs:
    """The pairs that fit a pose, each place in the sample and in the image counted once."""
    rows = np.flatnonzero(_misfits(homography, pairs) < 1)
    for points in (pairs.image_points, pairs.sample_points):
        places = np.rint(points[rows] / TOLERANCE) @ [1, 1 << 20]
        rows = rows[np.sort(np.unique(places, return_index=True)[1])]
    return pairs.take(rows)


def fit_pose(pairs: Pairs, sample_shape: tuple[int, ...], weights: np.ndarray | float = 1.0) -> np.ndarray:
    """Least squares on positions and, weakly, on the pairs' own maps, so that one pair is enough."""
    # Centred on the points: about any other origin, a fit could shrink its errors by shrinking their depth.
    origin, centre, unit = (
        pairs.sample_points.mean(axis=0),
        pairs.image_points.mean(axis=0),
        max(sample_shape) / 2,
    )
    sources, targets = (pairs.sample_points - origin) / unit, pairs.image_points - centre
    trust = weights * TOLERANCE / (TOLERANCE + pairs.sizes / 4)
    rows = np.zeros((len(trust), 6, 9))
    _equations(sources, targets, pairs.maps * unit, pairs.sizes, rows)
    rows = (rows * trust[:, None, None]).reshape(-1, 9)
    normal = rows.T @ rows
    normal[6, 6] += FLATNESS**2
    normal[7, 7] += FLATNESS**2
    entries = np.append(np.linalg.solve(normal[:8, :8], normal[:8, 8]), 1)
    return translation(centre) @ (entries.reshape(3, 3) * [1, 1, unit]) @ translation(-origin) / unit


def _grow(backers: Pairs, pairs: Pairs, sample_shape: tuple[int, ...]) -> Pose | None:
    """Refit with shrinking tolerance, so that stray backers drop out and other pairs join."""
    homography = fit_pose(backers, sample_shape)
    for slack in (10, 4, 1.5):
        misfits = _misfits(homography, pairs)
        near = np.flatnonzero(misfits < slack)
        if len(near) < MIN_VOTES:
            return None
        homography = fit_pose(pairs.take(near), sample_shape, 1 / (1 + (3 * misfits[near] / slack) ** 2))
    return Pose(homography, supporters(homography, pairs)) if is_plausible(homography, sample_shape) else None


def _misfits(homography: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Position errors in tolerances; infinite where the scale or the orientation is wrong."""
    errors = np.full(len(pairs.sizes), np.inf)
    _reproject(homography, pairs.sample_points, pairs.image_points, pairs.maps, errors)
    return errors / (TOLERANCE + pairs.sizes / 4)


@exact.inlined
def _alike(a: float, b: float, c: float, d: float, maps: np.ndarray, k: int) -> bool:
    e, f, g, h = maps[k, 0, 0], maps[k, 0, 1], maps[k, 1, 0], maps[k, 1, 1]
    gap = (a - e) * (a - e) + (b - f) * (b - f) + (c - g) * (c - g) + (d - h) * (d - h)
    return gap < AXES_TOLERANCE * AXES_TOLERANCE * (e * e + f * f + g * g + h * h)


@exact.kernel
def _vote(sources: np.ndarray, targets: np.ndarray, maps: np.ndarray, votes: np.ndarray) -> None:
    """votes[i, j]: pair j lies about where pair i's own map puts it, and has much the same map."""
    for i in range(len(maps)):
        a, b, c, d = maps[i, 0, 0], maps[i, 0, 1], maps[i, 1, 0], maps[i, 1, 1]
        for j in range(len(maps)):
            x, y = sources[j, 0] - sources[i, 0], sources[j, 1] - sources[i, 1]
            u, v = targets[j, 0] - targets[i, 0], targets[j, 1] - targets[i, 1]
            du, dv = a * x + b * y - u, c * x + d * y - v
            near = du * du + dv * dv <= DRIFT * DRIFT * (u * u + v * v)
            votes[i, j] = near and _alike(a, b, c, d, maps, j)


@exact.kernel
def _reproject(
    h: np.ndarray, sources: np.ndarray, targets: np.ndarray, maps: np.ndarray, errors: np.ndarray
) -> None:
    for k in range(len(maps)):
        x, y = sources[k, 0], sources[k, 1]
        w = 1 / (h[2, 0] * x + h[2, 1] * y + h[2, 2])
        u, v = (h[0, 0] * x + h[0, 1] * y + h[0, 2]) * w, (h[1, 0] * x + h[1, 1] * y + h[1, 2]) * w
        a, b = (h[0, 0] - u * h[2, 0]) * w, (h[0, 1] - u * h[2, 1]) * w
        c, d = (h[1, 0] - v * h[2, 0]) * w, (h[1, 1] - v * h[2, 1]) * w
        if _alike(a, b, c, d, maps, k):
            errors[k] = np.hypot(u - targets[k, 0], v - targets[k, 1])


@exact.kernel
def _equations(
    sources: np.ndarray, targets: np.ndarray, maps: np.ndarray, sizes: np.ndarray, rows: np.ndarray
) -> None:
    """Per pair and image axis, three rows (A | b) of A h = b: the position, and its two derivatives."""
    for k in range(len(maps)):
        x, y = sources[k, 0], sources[k, 1]
        lever = sizes[k] / np.hypot(maps[k, 0, 0], maps[k, 1, 0]) / 2  # a map is known over the feature only
        for axis in range(2):
            first, u = 3 * axis, targets[k, axis]
            row = rows[k, first]
            row[first], row[first + 1], row[first + 2], row[6], row[7], row[8] = x, y, 1.0, -u * x, -u * y, u
            for along in range(2):
                row, slope = rows[k, first + 1 + along], maps[k, axis, along] * lever
                row[first + along], row[6], row[7], row[8] = lever, -slope * x, -slope * y, slope
                row[6 + along] -= u * lever
