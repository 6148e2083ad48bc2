"""How a sample's plate looks from afar, at each number of pixels."""

import hashlib
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from fovsim.vision.appearance.plate import UNIT_SQUARE, Plate, find_plate
from fovsim.vision.core.homography import project
from fovsim.vision.proposals.sign_colour import SignColour

_SIDE = 256
_RIM = 0.86  # beyond it lies a frame, which other signs share and other makes draw differently
_MOST_REMEMBERED = 100
_ASKEW, _MARGIN = 0.15, 0.14  # shares of a plate's sides
_PLAIN_RIM = 3  # a deviation that only a drawing's rim stays below
_FEWEST_CELLS = np.array([0, 0, 20, 40, 40, 20, 200, 200])  # that can tell each number of a pose
_HIDDEN_SIDE, _HIDDEN_CORNERS = 0.5, ((-0.2, 0.06), (0.06, -0.2))  # about a quarter lies beyond these u, v


class Template(NamedTuple):
    """The plate at about one cell to a pixel, without its outermost cells, which mix with the wall.

    `template_kernels.align` describes the arrays.
    """

    grid: np.ndarray
    basis: np.ndarray
    parts: np.ndarray
    contrast: float
    """Its deviation, slopes aside, over its mean."""
    picture: np.ndarray
    """(rows, columns), with zero mean and unit norm, and zero outside the plate."""


class SignModel:
    def __init__(self, sample: np.ndarray, plate: Plate, outline: np.ndarray) -> None:
        """Of that part of the sample. `outline`, in the sample's pixels, is what a lead should outline."""
        self.corners = 2 * project(np.linalg.inv(plate.to_sample), outline) - 1
        """`outline` as (u, v)."""
        picture = plate.picture(sample, (_SIDE, _SIDE))
        inside = np.zeros((_SIDE, _SIDE), np.uint8)
        cv2.fillConvexPoly(inside, np.rint(plate.border * _SIDE).astype(np.int32), 1)
        self.aspect = float(plate.size[0] / plate.size[1])
        self.colour = SignColour(picture, inside)
        self._grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
        self._inside = inside.astype(np.float32)
        self.template = cache(self._template)

    def _template(self, columns: int, rows: int) -> Template:
        fine, inside = (_at_quarter_cells(layer, columns, rows) for layer in (self._grey, self._inside))
        down, across = np.gradient(fine, 2 / len(fine), 2 / fine.shape[1])
        v, u = ((np.indices(fine.shape).T + 0.5) / fine.shape * 2 - 1).T
        layers = [u, v, fine, across, down, np.gradient(across, axis=1), np.gradient(down, axis=0)]
        inner = (slice(6, -4, 4),) * 2
        kept = inside[inner] >= min(0.9, np.quantile(inside[inner], 0.6))
        kept &= np.maximum(np.abs(u), np.abs(v))[inner] < _RIM
        u, v, values, across, down, *curvatures = (layer[inner][kept] for layer in layers)
        appearance = np.linalg.qr(np.column_stack([np.ones_like(u), u, v, values, *curvatures]))[0]
        appearance[:, [0, 3]] *= np.copysign(1, [appearance[0, 0], appearance[:, 3] @ values])
        amplitude, centred = appearance[:, 3] @ values + 1e-3, values - values.mean()
        shrinking = -(across * u + down * v)
        affine = [slope * factor for factor in (1, u, v) for slope in (across, down)]
        motion = np.column_stack([*affine, shrinking * u, shrinking * v]) * (len(u) >= _FEWEST_CELLS)
        motion -= appearance @ (appearance.T @ motion)
        normal = motion.T @ motion
        steps = np.linalg.solve(normal + np.eye(8) * (0.005 * np.trace(normal) + 1e-9), motion.T)
        basis = np.vstack([appearance.T, centred / amplitude, steps * amplitude])
        picture = np.zeros((rows, columns), np.float32)
        picture[kept] = centred / (np.linalg.norm(centred) + 1e-3)
        arrays = (np.ascontiguousarray(array, np.float32) for array in ([u, v], basis, _parts(u, v)))
        grid, basis, parts = arrays
        return Template(
            grid, basis, parts, float(amplitude / len(u) ** 0.5 / (values.mean() + 1e-3)), picture
        )


_remembered: dict[tuple, list[SignModel]] = {}


def sign_models(sample: np.ndarray) -> list[SignModel]:
    """One or two. Remembered, since every episode of a trial has the same samples."""
    key = sample.shape, hashlib.sha256(np.ascontiguousarray(sample).data).digest()
    if (models := _remembered.get(key)) is None:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        plate = find_plate(sample)
        parts = [plate, *_other_readings(sample, plate)]
        models = _remembered[key] = [SignModel(sample, part, plate.outline) for part in parts]
    return models


def _other_readings(sample: np.ndarray, plate: Plate) -> list[Plate]:
    """What else to try where the plate may have been misread."""
    low, high = plate.outline.min(0), plate.outline.max(0)
    box = low + UNIT_SQUARE * (high - low)
    if np.abs(plate.outline - box).max() > _ASKEW * max(
        high - low
    ):  # the sign may look just as askew from here
        return [_upright(low, high)]
    rim = np.vstack([sample[0], sample[-1], sample[:, 0], sample[:, -1]])
    if (plate.size + 1.5 >= sample.shape[1::-1]).all() and rim.std(
        0
    ).max() > _PLAIN_RIM:  # it may have a margin of wall
        return [_upright(low + _MARGIN * (high - low), high - _MARGIN * (high - low))]
    return []


def _upright(low: np.ndarray, high: np.ndarray) -> Plate:
    return Plate(np.vstack([np.column_stack([np.diag(high - low), low]), [0, 0, 1]]), high - low, UNIT_SQUARE)


def _at_quarter_cells(layer: np.ndarray, columns: int, rows: int) -> np.ndarray:
    fine = cv2.resize(layer, (4 * columns + 8, 4 * rows + 8), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(fine, (0, 0), 2.4, borderType=cv2.BORDER_REPLICATE).astype(float)


def _parts(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """What is left in sight when something hides one side or one corner."""
    sides = [along < _HIDDEN_SIDE for along in (u, -u, v, -v)]
    corners = [(a < x) | (b < y) for a in (u, -u) for b in (v, -v) for x, y in _HIDDEN_CORNERS]
    return np.array(sides + corners)
