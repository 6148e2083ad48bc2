"""Lays an image over the sample: a homography, and a smooth flow for what is bent or drawn otherwise.

Both pictures are reduced to local contrast, which light leaves alone. Lucas-Kanade steps then run from coarse
to fine, and places that do not correlate have no say, so the flow cannot bend one symbol into another.
"""

from typing import NamedTuple

import cv2
import numpy as np

from fovsim.vision.appearance.grids import CELL, halved
from fovsim.vision.core.homography import corners, design_matrix, is_plausible, jacobian, normaliser, project

# How far the template is reduced, the most steps, and the flow's σ in cells.
_STAGES = ((4, 5, 2.4), (2, 3, 1.9))
_SETTLED = 0.2  # pixels of a stage
_LONGEST_FLOW = 9.0  # template pixels
_DAMPING = np.diag([1e-3] * 2 + [0.3] * 4 + [3.0] * 2)


class Alignment(NamedTuple):
    homography: np.ndarray
    """From the template's pixels to the image's."""
    pixels: np.ndarray
    """The image on the template's grid, as float32."""
    in_view: np.ndarray
    """A bool mask on that grid."""
    blur: np.ndarray
    """(2,): a guess at its blur along each axis, in square template pixels."""


class _Stage:
    def __init__(self, grey: np.ndarray, trust: np.ndarray, reduction: int) -> None:
        self.reduction, self.size = reduction, (grey.shape[1] // reduction, len(grey) // reduction)
        small = cv2.resize(grey, self.size, interpolation=cv2.INTER_AREA)
        self.contrast = _local_contrast(cv2.GaussianBlur(small, (5, 5), 0.7))
        self.slopes = [
            cv2.Sobel(self.contrast, -1, *axis, scale=1 / 8 / reduction) for axis in ((1, 0), (0, 1))
        ]
        self.trust = cv2.resize(trust, self.size, interpolation=cv2.INTER_AREA)
        self.steepness = float(np.square(self.slopes).sum(axis=0).mean()) + 1e-9
        self.energy = _pooled(self.contrast * self.contrast)


class Aligner:
    def __init__(self, grey: np.ndarray, trust: np.ndarray) -> None:
        """`grey` is the float32 template, whole cells across, and `trust` weighs its pixels from 0 to 1."""
        self._shape = grey.shape
        self._grid = grey.shape[1] // CELL, len(grey) // CELL
        self._stages = {reduction: _Stage(grey, trust, reduction) for reduction, _, _ in _STAGES}
        # One more node beyond each side, so that enlarging the mesh never has to extrapolate.
        columns, rows = (CELL * (np.arange(-1, count + 1) + 0.5) - 0.5 for count in self._grid)
        self._nodes = np.dstack(np.meshgrid(columns, rows)).astype(np.float32)
        self._to_unit = normaliser(grey.shape)
        self._from_unit = np.linalg.inv(self._to_unit)
        unit = project(self._to_unit, self._nodes[1:-1, 1:-1].reshape(-1, 2))
        self._motions = (design_matrix(unit, unit) / self._to_unit[0, 0]).astype(np.float32)
        """(nodes, 2, 8): how each node moves with the homography's entries."""
        x, y = self._motions[:, 0, :, None], self._motions[:, 1, :, None]
        mixed = x * y.swapaxes(1, 2)
        products = x * x.swapaxes(1, 2), mixed + mixed.swapaxes(1, 2), y * y.swapaxes(1, 2)
        self._products = np.reshape(products, (-1, 64))

    def align(self, image: np.ndarray, homography: np.ndarray) -> Alignment | None:
        """`homography` is right to a few hundredths of the sign's width. None if the sign is out of view."""
        image, to_image, scales = self._cut(image, homography)
        if min(image.shape[:2]) < 4:
            return None
        warp, flow = np.linalg.solve(to_image, homography), np.zeros_like(self._nodes)
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        for reduction, steps, stiffness in _STAGES:
            stage = self._stages[reduction]
            source, shrink = _reduced(grey, scales.min() * reduction)
            source = cv2.GaussianBlur(
                source.astype(np.float32), (5, 5), 0.7 * min(scales.min() * reduction / shrink, 1.6)
            )
            to_source = np.array([[1, 0, (1 - shrink) / 2], [0, 1, (1 - shrink) / 2], [0, 0, shrink]])
            for step in range(steps):
                places = self._places(to_source @ warp, flow, reduction)
                aligned = cv2.remap(source, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
                in_view = _within(places, source.shape)
                sums = self._gradient_sums(stage, aligned, in_view)
                # A part of the sign says little about its perspective.
                damping = 1 + 60 * (1 - np.count_nonzero(in_view) / in_view.size) ** 2
                bends = reduction < _STAGES[0][0] or step > 0
                nudge, new_flow, shift = self._step(sums, flow[1:-1, 1:-1], stiffness, damping, bends)
                if not is_plausible(warp @ nudge / [*scales, 1], tuple(self._shape * scales[::-1])):
                    break
                warp, flow = warp @ nudge, cv2.copyMakeBorder(new_flow, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
                if shift < _SETTLED * reduction:
                    break
        places = self._places(warp, flow, 1)
        aligned = cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return Alignment(
            to_image @ warp, aligned.astype(np.float32), _within(places, image.shape), 0.7 / scales**2 - 0.3
        )

    def _cut(self, image: np.ndarray, homography: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The part round the sign near the template's scale, its map to the image, and the scales left."""
        middle = corners(self._shape).mean(axis=0, keepdims=True)
        scales = np.linalg.norm(jacobian(homography, middle)[0], axis=0)
        outline, margin = project(homography, corners(self._shape)), 20 * scales.max()
        left, top = np.clip(outline.min(axis=0) - margin, 0, image.shape[1::-1]).astype(int)
        right, bottom = np.clip(outline.max(axis=0) + margin, 0, image.shape[1::-1]).astype(int)
        part, shrink = _reduced(image[top:bottom, left:right], scales.min())
        offset = (shrink - 1) / 2
        return (
            part,
            np.array([[shrink, 0, left + offset], [0, shrink, top + offset], [0, 0, 1]]),
            scales / shrink,
        )

    def _places(self, warp: np.ndarray, flow: np.ndarray, reduction: int) -> np.ndarray:
        """(rows, columns, 2): where each pixel of a reduced template lies in the image."""
        cell = CELL // reduction
        mesh = cv2.perspectiveTransform(self._nodes + flow, warp)
        return cv2.resize(mesh, None, fx=cell, fy=cell)[cell:-cell, cell:-cell]

    def _gradient_sums(self, stage: _Stage, aligned: np.ndarray, in_view: np.ndarray) -> np.ndarray:
        """(5, rows, columns): the normal equations of each cell's shift, as xx, xy, yy, x and y."""
        contrast = _local_contrast(aligned)
        correlation = _pooled(contrast * stage.contrast) / np.sqrt(
            _pooled(contrast * contrast) * stage.energy + 0.01
        )
        weights = np.square(np.maximum(correlation, 0)) * stage.trust * in_view
        (across, down), error = stage.slopes, stage.contrast - contrast
        x, y = across * weights, down * weights
        terms = (x * across, x * down, y * down, x * error, y * error)
        sums = np.array([cv2.resize(term, self._grid, interpolation=cv2.INTER_AREA) for term in terms])
        # Where next to nothing correlates, the damping must win over the noise.
        return sums / np.float32((sums[0].sum() + sums[2].sum()) / sums[0].size + 0.004 * stage.steepness)

    def _step(
        self, sums: np.ndarray, flow: np.ndarray, stiffness: float, damping: float, bends: bool
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """A change of the homography, the flow that is left, and the mean shift in template pixels."""
        (xx, xy, yy, x, y), (across, down) = sums, cv2.split(flow)
        x, y = 1.3 * x + xx * across + xy * down, 1.3 * y + xy * across + yy * down
        motions = self._motions.reshape(-1, 8)
        normal = (sums[:3].ravel() @ self._products).reshape(8, 8) + damping * _DAMPING / self._to_unit[
            0, 0
        ] ** 2
        entries = np.linalg.solve(normal, cv2.merge([x, y]).ravel() @ motions)
        nudge = self._from_unit @ (np.eye(3) + np.append(entries, 0).reshape(3, 3)) @ self._to_unit
        rigid = (motions @ entries.astype(np.float32)).reshape(flow.shape)
        u, v = cv2.split(rigid)
        left = xx, xy, yy, x - xx * u - xy * v, y - xy * u - yy * v
        a, b, c, x, y = cv2.split(cv2.GaussianBlur(cv2.merge(left), (0, 0), stiffness))
        a, c = a + 0.04, c + 0.04
        scale = 1 / (a * c - b * b)
        new_flow = cv2.merge([(c * x - b * y) * scale, (a * y - b * x) * scale]).clip(
            -_LONGEST_FLOW, _LONGEST_FLOW
        )
        u, v = cv2.split(rigid + new_flow - flow)
        shift = float(np.sqrt(abs((u * (xx * u + 2 * xy * v) + yy * v * v).sum()) / u.size))
        return nudge, new_flow if bends else np.zeros_like(flow), shift


def _reduced(image: np.ndarray, scale: float) -> tuple[np.ndarray, int]:
    """The image halved until a template pixel spans at most 1.5 of its own, and by how much in all."""
    shrink = 1
    while scale / shrink > 1.5 and min(image.shape[:2]) >= 8:
        image = halved(image[: len(image) // 2 * 2, : image.shape[1] // 2 * 2])
        shrink *= 2
    return image, shrink


def _within(places: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return cv2.inRange(places, (0.5, 0.5), (shape[1] - 1.5, shape[0] - 1.5)) > 0


def _pooled(image: np.ndarray) -> np.ndarray:
    return cv2.blur(image, (9, 9))


def _local_contrast(grey: np.ndarray) -> np.ndarray:
    detail = grey - _pooled(grey)
    variance = _pooled(detail * detail)
    return detail / np.sqrt(variance + 0.15 * variance.mean() + 1)
