"""The pose of the sample that most pairs of features agree on.

A pair has a position, a scale and an orientation, so it proposes a whole affine map by itself.
Voting among those proposals takes the place of RANSAC's random draws: it is repeatable, and it
finds four good pairs among hundreds of bad ones.
"""

from typing import NamedTuple

import numpy as np

from fovsim.vision.homography import design_matrix, is_plausible, jacobian, normaliser, project
from fovsim.vision.sift_matching import RATIO, Pairs

LOOSE_RATIO = 0.95  # repeated letters fail the ratio test, but may still confirm a pose
VOTERS = 160
MIN_VOTES = 3
PROPOSALS = 3
TOLERANCE = 3.0  # pixels; coarse features get a little more
AXES_TOLERANCE = 0.45  # relative difference between local linear maps: about 25°, or a scale of 1.5
FLATNESS = 30.0  # holds a fit to few or bunched points near an affine map


class Pose(NamedTuple):
    homography: np.ndarray
    inliers: Pairs
    """One-to-one."""


def find_pose(pairs: Pairs, sample_shape: tuple[int, ...]) -> Pose | None:
    order = np.argsort(pairs.ratios, kind="stable")
    pairs = pairs.take(order[pairs.ratios[order] < LOOSE_RATIO])
    voters = pairs.take(np.flatnonzero(pairs.ratios[:VOTERS] < (RATIO + LOOSE_RATIO) / 2))
    votes = _votes(voters)
    best = None
    for _ in range(PROPOSALS):
        tally = votes.sum(axis=1)
        if tally.max(initial=0) < max(MIN_VOTES, len(best.inliers.ratios) / 2 if best else 0):
            break
        backers = votes[tally.argmax()].copy()
        pose = _grow(voters.take(backers), pairs, sample_shape)
        if pose and (best is None or len(pose.inliers.ratios) > len(best.inliers.ratios)):
            best = pose
        votes[backers] = votes[:, backers] = False
    return best


def supporters(homography: np.ndarray, pairs: Pairs) -> Pairs:
    """The pairs that fit a pose, each place in the sample and in the image counted once."""
    pairs = pairs.take(_misfit(homography, pairs) < 1)
    for side in ("image_points", "sample_points"):
        places = np.rint(getattr(pairs, side) / 3) @ [1, 1 << 20]
        pairs = pairs.take(np.sort(np.unique(places, return_index=True)[1]))
    return pairs


def fit_pose(pairs: Pairs, sample_shape: tuple[int, ...], weights: np.ndarray | float = 1.0) -> np.ndarray:
    """Least squares on positions and, weakly, on the tips of the axes, so that one pair is enough."""
    to_unit, centre = normaliser(sample_shape), pairs.image_points.mean(axis=0)
    sources = project(to_unit, _with_tips(pairs.sample_points, pairs.sample_axes))
    targets = _with_tips(pairs.image_points, pairs.image_axes) - centre
    trust = np.outer([1, 0.2, 0.2], weights / _tolerances(pairs) * TOLERANCE).reshape(-1, 1)
    design = (design_matrix(sources, targets) * trust[..., None]).reshape(-1, 8)
    prior = np.diag([1e-9] * 6 + [FLATNESS**2] * 2)
    entries = np.linalg.solve(design.T @ design + prior, design.T @ (targets * trust).ravel())
    uncentre = np.array([[1, 0, centre[0]], [0, 1, centre[1]], [0, 0, 1]])
    return uncentre @ np.append(entries, 1).reshape(3, 3) @ to_unit


def _with_tips(points: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return np.concatenate([points, points + 3 * axes[:, :, 0], points + 3 * axes[:, :, 1]])


def _tolerances(pairs: Pairs) -> np.ndarray:
    return TOLERANCE + 0.25 * np.hypot(pairs.image_axes[:, 0, 0], pairs.image_axes[:, 1, 0])


def _votes(pairs: Pairs) -> np.ndarray:
    """(n, n) bools: pair j lies about where pair i's own map puts it, and has much the same map."""
    maps = (pairs.image_axes @ np.linalg.inv(pairs.sample_axes)).astype(np.float32)
    p, q = (points.T.astype(np.float32) for points in (pairs.sample_points, pairs.image_points))
    (px, py), (qx, qy) = p[:, None, :] - p[:, :, None], q[:, None, :] - q[:, :, None]
    flat = maps.reshape(-1, 4)
    a, b, c, d = flat.T[:, :, None]
    misses = (a * px + b * py - qx) ** 2 + (c * px + d * py - qy) ** 2
    sizes = (flat**2).sum(axis=1)
    alike = sizes[:, None] + sizes - 2 * flat @ flat.T < AXES_TOLERANCE**2 * sizes[:, None]
    return alike & (misses < 0.3**2 * (qx**2 + qy**2) + TOLERANCE**2)


def _misfit(homography: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Position error in tolerances; infinite where the scale or the orientation is wrong."""
    errors = np.hypot(*(project(homography, pairs.sample_points) - pairs.image_points).T)
    twist = (jacobian(homography, pairs.sample_points) @ pairs.sample_axes - pairs.image_axes).reshape(-1, 4)
    axes = pairs.image_axes.reshape(-1, 4)
    alike = np.einsum("ij,ij->i", twist, twist) < AXES_TOLERANCE**2 * np.einsum("ij,ij->i", axes, axes)
    return np.where(alike, errors / _tolerances(pairs), np.inf)


def _grow(backers: Pairs, pairs: Pairs, sample_shape: tuple[int, ...]) -> Pose | None:
    """Refit with shrinking tolerance, so that stray backers drop out and other pairs join."""
    homography = fit_pose(backers, sample_shape)
    for slack in (12, 5, 2.5, 1.5):
        misfit = _misfit(homography, pairs)
        near = misfit < slack
        if near.sum() < MIN_VOTES:
            return None
        homography = fit_pose(pairs.take(near), sample_shape, 1 / (1 + (3 * misfit[near] / slack) ** 2))
    return Pose(homography, supporters(homography, pairs)) if is_plausible(homography, sample_shape) else None
