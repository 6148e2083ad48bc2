"""Finds where a wide picture may show the sample, however few pixels it covers.

An 8×6 version of the sample is correlated with the picture at every size and proportion. The best places are
then aligned by an affine map, which covers slant, and compared at the picture's own resolution.
"""

from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import product

import cv2
import numpy as np

from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.vision.proposals.template_kernels import COARSE_COLUMNS, COARSE_ROWS, align, coarse_peaks

_SIDES = 10 * 1.22 ** np.arange(14)  # the root of the area, in pixels
_STRETCHES = (0.55, 0.75, 1.0, 1.35, 1.85)  # slant, and prints that were fitted to another shape
_CONTRAST_RANGE = (0.45, 1.7)
_LEAST_COARSE_CORRELATION = 0.55
_GRID_SIDES = np.array([6, 8, 11, 15, 21, 29])
# Each stage: how many places it takes, its finest grid, and its rounds of alignment.
_STAGES = ((1500, 11, 3), (200, 21, 4), (40, 29, 4))
_SAMPLE_SIDE = 256


@dataclass(frozen=True)
class TemplateMatches:
    """One row for each place, best first."""

    poses: np.ndarray
    """(n, 6), as `template_kernels` defines them."""
    misfit: np.ndarray
    """The share of the variance there that the sample does not explain."""
    contrast: np.ndarray
    """Relative to the sample's, each as deviation over mean: 1 under any plain change of light."""
    cells: np.ndarray
    """How many values were compared."""

    @property
    def evidence(self) -> np.ndarray:
        """Grows as a chance match gets rarer. Neighbouring pixels are correlated, hence the root."""
        return -np.log(self.misfit) * (self.cells / 100) ** 0.3 - np.abs(np.log(self.contrast))

    def take(self, rows: np.ndarray) -> "TemplateMatches":
        return TemplateMatches(*(getattr(self, field.name)[rows] for field in fields(self)))


class _Template:
    """The sample at about one cell to a pixel, without its outermost cells, which mix with the wall."""

    def __init__(self, pixels: bytes, columns: int, rows: int) -> None:
        sample = np.frombuffer(pixels, np.uint8).reshape(_SAMPLE_SIDE, -1).astype(np.float32)
        fine = cv2.resize(sample, (4 * columns + 8, 4 * rows + 8), interpolation=cv2.INTER_AREA)
        fine = cv2.GaussianBlur(fine, (0, 0), 2.4, borderType=cv2.BORDER_REPLICATE).astype(float)
        down, across = np.gradient(fine, 2 / len(fine), 2 / fine.shape[1])
        v, u = ((np.indices(fine.shape).T + 0.5) / fine.shape * 2 - 1).T
        layers = [u, v, fine, across, down, np.gradient(across, axis=1), np.gradient(down, axis=0)]
        inner = slice(6, -4, 4)
        u, v, values, across, down, *curvatures = (layer[inner, inner].ravel() for layer in layers)
        appearance = np.linalg.qr(np.column_stack([np.ones_like(u), values, *curvatures]))[0]
        appearance[:, :2] *= np.sign([appearance[0, 0], appearance[:, 1] @ values])
        motion = np.column_stack([slope * factor for factor in (1, u, v) for slope in (across, down)])
        motion -= appearance @ (appearance.T @ motion)
        normal = motion.T @ motion
        steps = np.linalg.solve(normal + np.eye(6) * (0.005 * np.trace(normal) + 1e-9), motion.T)
        self.grid = np.array([u, v], np.float32)
        self.basis = np.vstack([appearance.T, steps * np.linalg.norm(values - values.mean())]).astype(
            np.float32
        )
        self.contrast = values.std() / (values.mean() + 1e-6) + 1e-6


_template = lru_cache(maxsize=256)(_Template)


class SampleFinder:
    def __init__(self, sample: ImageSource) -> None:
        grey = cv2.cvtColor(as_rgb(sample), cv2.COLOR_RGB2GRAY)
        self._aspect = grey.shape[1] / len(grey)
        self._sample = cv2.resize(grey, (_SAMPLE_SIDE,) * 2, interpolation=cv2.INTER_AREA).tobytes()
        coarse = _template(self._sample, COARSE_COLUMNS, COARSE_ROWS)
        self._coarse = coarse.basis[1].reshape(COARSE_ROWS, COARSE_COLUMNS)
        self._contrasts = coarse.contrast * _CONTRAST_RANGE[0], coarse.contrast * _CONTRAST_RANGE[1]

    def find(self, image: ImageSource) -> TemplateMatches:
        """Distinct places, the likeliest first."""
        pyramid = [cv2.cvtColor(as_rgb(image), cv2.COLOR_RGB2GRAY).astype(np.float32)]
        while min(pyramid[-1].shape) >= 32:
            pyramid.append(cv2.resize(pyramid[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        poses = self._coarse_poses(pyramid)
        for stage, (count, finest, rounds) in enumerate(_STAGES):
            sightings = self._compare(pyramid, poses[:count], finest, rounds)
            sightings = sightings.take(np.argsort(-sightings.evidence, kind="stable"))
            if stage:
                sightings = sightings.take(_distinct(sightings.poses))
            poses = sightings.poses
        return sightings

    def _coarse_poses(self, pyramid: list[np.ndarray]) -> np.ndarray:
        found, peaks = [np.empty((0, 7))], np.empty((_STAGES[0][0] * 4, 3))
        shape = np.array([COARSE_COLUMNS, COARSE_ROWS])
        for side, stretch in product(_SIDES, _STRETCHES):
            size = side * np.sqrt(self._aspect * stretch) ** np.array([1, -1])
            cell = size / (shape + 2)
            columns, rows = np.rint(pyramid[0].shape[::-1] / cell).astype(int)
            if cell.min() < 0.8 or columns <= COARSE_COLUMNS or rows <= COARSE_ROWS:
                continue
            octave = int(np.clip(np.log2(cell.min() * 1.3), 0, len(pyramid) - 1))
            level = cv2.resize(pyramid[octave], (columns, rows))
            count = coarse_peaks(level, self._coarse, self._contrasts, _LEAST_COARSE_CORRELATION, peaks)
            cell = np.array(pyramid[octave].shape[::-1]) * 2**octave / (columns, rows)
            rows_found = np.zeros((count, 7))
            rows_found[:, 0], rows_found[:, 1:3] = (
                peaks[:count, 0],
                (peaks[:count, 1:] + shape / 2) * cell - 0.5,
            )
            rows_found[:, [3, 6]] = size / 2
            found.append(rows_found)
        everything = np.vstack(found)
        return everything[np.argsort(-everything[:, 0], kind="stable"), 1:]

    def _compare(
        self, pyramid: list[np.ndarray], poses: np.ndarray, finest: int, rounds: int
    ) -> TemplateMatches:
        sizes = 2 * np.hypot(poses[:, 2::2], poses[:, 3::2])
        grids = _GRID_SIDES[np.abs(np.log((_GRID_SIDES + 2) / (sizes[..., None] + 1e-3))).argmin(-1)].clip(
            max=finest
        )
        octaves = np.log2((sizes / (grids + 2)).min(1) * 1.3 + 1e-3).clip(0, len(pyramid) - 1).astype(int)
        poses, fits, cells = poses.copy(), np.empty((len(poses), 3)), grids.prod(1)
        keys = (grids[:, 0] * 64 + grids[:, 1]) * 64 + octaves
        for key in np.unique(keys).tolist():
            members, grid, octave = keys == key, divmod(key // 64, 64), key % 64
            template, moved = _template(self._sample, *grid), poses[members]
            fit = align(pyramid[octave], 2.0**octave, template.grid, template.basis, moved, rounds)
            fit[:, 2] /= template.contrast * (fit[:, 1] + 1e-3)
            poses[members], fits[members] = moved, fit
        return TemplateMatches(poses, fits[:, 0], fits[:, 2].clip(min=1e-3), cells)


def _distinct(poses: np.ndarray) -> np.ndarray:
    """The rows whose centre lies in no better row's middle part."""
    reach = 0.7 * np.abs(poses[:, [2, 5]]) + 1
    covered = (np.abs(poses[:, None, :2] - poses[:, :2]) < reach).all(-1)
    return np.flatnonzero(~np.tril(covered, -1).any(1))
