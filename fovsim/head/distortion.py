"""OpenCV's lens models, under ROS's names. A `Camera` tells them apart by how many coefficients it has.

A ray is a vector in the optical frame. It is seen at (pixel − principal point) / focal length.
"""

import math
from collections.abc import Iterable
from functools import lru_cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.polynomial import polyval

PLUMB_BOB, RATIONAL, FISHEYE = "plumb_bob", "rational_polynomial", "equidistant"
COUNTS = {PLUMB_BOB: (5,), RATIONAL: (8, 12, 14), FISHEYE: (4,)}
MODEL_BY_COUNT = {count: model for model, counts in COUNTS.items() for count in counts}
_POINTS_AT_ONCE = 1 << 14  # OpenCV returns 400 bytes of derivatives for each


def standard_coefficients(model: str, values: Iterable[float]) -> tuple[float, ...]:
    """As few as describe the lens. Files pad them with zeros, and call all that is no fisheye plumb_bob."""
    if model not in COUNTS:
        raise ValueError(
            f"the lens model '{model}' is none of {', '.join(COUNTS)}. Calibrate with one of those"
        )
    values = tuple(map(float, values))
    used = len(np.trim_zeros(np.array(values), "b"))
    counts = COUNTS[FISHEYE] if model == FISHEYE else COUNTS[PLUMB_BOB] + COUNTS[RATIONAL]
    if used > counts[-1] or (used and len(values) not in MODEL_BY_COUNT):
        raise ValueError(f"{model} does not have {len(values)} coefficients")
    return values[:used] + (0.0,) * (min(count for count in counts if count >= used) - used)


def seen_at(rays: np.ndarray, distortion: tuple[float, ...]) -> np.ndarray:
    """Rays (..., 3) through a rational or fisheye lens, to (..., 2). NaN beyond its `reach`."""
    flat = rays.reshape(-1, 3)
    across = np.hypot(flat[:, 0], flat[:, 1])
    angles = np.arctan2(across, flat[:, 2])
    inside = (angles <= reach(distortion)[0] + 1e-9) & flat.any(1)
    seen = np.full((len(flat), 2), np.nan)
    if MODEL_BY_COUNT[len(distortion)] == FISHEYE:
        scale = _fisheye_radius(angles, distortion) / np.maximum(across, 1e-300)
        seen[inside] = (flat[:, :2] * scale[:, None])[inside]
    else:
        for part in _chunks(np.flatnonzero(inside)):
            seen[part] = _rational(flat[part, :2] / flat[part, 2:], distortion)[0]
    return seen.reshape(*rays.shape[:-1], 2)


def rays_to(seen: np.ndarray, distortion: tuple[float, ...]) -> np.ndarray:
    """The inverse of `seen_at`, as unit vectors. Beyond the lens's reach, the nearest ray that it has."""
    flat = seen.reshape(-1, 2)
    radii = np.hypot(flat[:, 0], flat[:, 1])
    angles = angle_at(radii, distortion)
    rays = np.column_stack([flat * (np.sin(angles) / np.maximum(radii, 1e-300))[:, None], np.cos(angles)])
    if MODEL_BY_COUNT[len(distortion)] == RATIONAL:
        for part in _chunks(np.flatnonzero(radii < reach(distortion)[1])):
            plane = _refined(rays[part, :2] / rays[part, 2:], flat[part], distortion)
            rays[part, :2], rays[part, 2] = plane, 1
        rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    return rays.reshape(*seen.shape[:-1], 3)


def angle_at(radii: np.ndarray, distortion: tuple[float, ...]) -> np.ndarray:
    """How far off the axis the lens looks at these distances from its centre, by its radial terms."""
    angles, known_radii = _profile(distortion)
    return np.interp(radii, known_radii, angles)


def reach(distortion: tuple[float, ...]) -> tuple[float, float]:
    """The angle and the radius past which the model folds back, as a fit does outside its data."""
    angles, radii = _profile(distortion)
    return float(angles[-1]), float(radii[-1])


@lru_cache(maxsize=32)
def _profile(distortion: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Angles off the axis, and the radii where they are seen, for as long as those grow."""
    if MODEL_BY_COUNT[len(distortion)] == FISHEYE:
        angles = np.linspace(0, math.radians(135), 8192)
        radii = _fisheye_radius(angles, distortion)
    else:
        angles = np.linspace(0, math.radians(88), 512)
        radial = (*distortion[:2], 0, 0, *distortion[4:8])
        radii = _rational(np.outer(np.tan(angles), (1, 0)), radial)[0][:, 0]
        # Fits often have a pole that a zero all but cancels. A median removes that spike, and nothing else.
        radii = np.median(sliding_window_view(np.pad(radii, 3, "edge"), 7), axis=1)
        radii[0] = 0
    growing = np.append(np.diff(radii) >= 0, False)
    count = int(growing.argmin()) + 1
    return angles[:count], radii[:count]


def _fisheye_radius(angles: np.ndarray, distortion: tuple[float, ...]) -> np.ndarray:
    """The polynomial of `cv2.fisheye`, whose own functions go wrong from 90°, inside many a picture."""
    return angles * polyval(angles * angles, (1, *distortion))


def _rational(plane: np.ndarray, distortion: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Where points (n, 2) of the plane z = 1 are seen, and the (n, 2, 2) derivatives of that."""
    points = np.column_stack([plane, np.ones(len(plane))])
    seen, slopes = cv2.projectPoints(points, np.zeros(3), np.zeros(3), np.eye(3), np.array(distortion, float))
    return seen.reshape(-1, 2), slopes[:, 3:5].reshape(-1, 2, 2)  # by the translation's x and y


def _refined(start: np.ndarray, wanted: np.ndarray, distortion: tuple[float, ...]) -> np.ndarray:
    """Newton's method, since `cv2.undistortPoints` does not converge in the corners of strong lenses."""
    plane, unsolved = start.copy(), np.arange(len(start))
    for _ in range(10):
        seen, slopes = _rational(plane[unsolved], distortion)
        (x, y), (a, b, c, d) = (wanted[unsolved] - seen).T, slopes.reshape(-1, 4).T
        with np.errstate(all="ignore"):
            step = np.column_stack([d * x - b * y, a * y - c * x]) / (a * d - b * c)[:, None]
        plane[unsolved] += step
        unsolved = unsolved[~(np.abs(step).max(1) < 1e-6)]
        if not len(unsolved):
            break
    plane[unsolved] = np.nan
    solved = np.arctan(np.hypot(*plane.T)) <= reach(distortion)[0]
    return np.where(solved[:, None], plane, start)


def _chunks(indices: np.ndarray) -> list[np.ndarray]:
    return [indices[start : start + _POINTS_AT_ONCE] for start in range(0, len(indices), _POINTS_AT_ONCE)]
