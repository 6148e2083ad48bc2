"""Plans a pass of SIFT on the GPU: where each image lies in a frame's space, and which blocks serve it."""

from functools import cache
from itertools import accumulate
from typing import NamedTuple

import cv2
import numpy as np

from fovsim.vision.core.cuda.kernels import blocks
from fovsim.vision.core.homography import resizing
from fovsim.vision.sift.cpu import BASE_SIGMA, BINS, BORDER, LAYERS, MAX_ORIENTATIONS
from fovsim.vision.sift.features import (
    KERNELS,
    MIN_CONTRAST,
    PER_TILE,
    TILE,
    Region,
    blur_steps,
    full_frame_scale,
    whole_levels,
)
from fovsim.vision.sift.matching import Regions

# As in the kernels
BLUR_TILE, SCAN_TILE = (208, 16), (32, 8)
MAX_RADIUS = 24
NEGLIGIBLE_WEIGHT = 1e-8


class Method(NamedTuple):
    base_sigma: float
    threshold: float
    border: int
    quota: int
    """Extrema kept in each tile; 0 keeps all."""
    most_orientations: int


ROBUST = Method(BASE_SIGMA, MIN_CONTRAST, BORDER, PER_TILE, MAX_ORIENTATIONS)
PAPER = Method(1.6, 1.0, 5, 0, BINS)  # OpenCV's defaults


class Image(NamedTuple):
    """In floats from the start of the space."""

    start: int
    stride: int
    width: int
    height: int


class Resampling(NamedTuple):
    kernel: str
    pixels: int
    arguments: tuple[int, ...]


class Blurring(NamedTuple):
    first_block: int
    blocks: int
    filters: int
    """An index into `filters()`."""


class Layout:
    """The grey frame comes first in the space. `table` has a row for each `Octave` of sift.cuh."""

    def __init__(self, shape: tuple[int, int], regions: Regions) -> None:
        self.method = PAPER if regions is None else ROBUST
        self.floats = self.scan_blocks = self.tiles = self._blur_blocks = 0
        self.resamplings: list[Resampling] = []
        self.blurrings: list[Blurring] = []
        self._rows: list[np.ndarray] = []
        frame = self._new_image(*shape[::-1])
        if regions is None:
            self._plan_full_frame(frame)
        else:
            self._plan_regions(frame, regions)
        self.table = np.array(self._rows, np.int32)

    def _plan_regions(self, frame: Image, regions: tuple[Region, ...]) -> None:
        """These octaves do not depend on each other, so one launch blurs them all."""
        levels = [frame]
        for half in whole_levels((frame.height, frame.width))[1 : max(r.halvings for r in regions) + 1]:
            even = levels[-1]._replace(width=2 * half.width, height=2 * half.height)
            levels.append(self._shrunk(even, half.width, half.height))
        for region in regions:
            start, stride, _, _ = levels[region.halvings]
            box = Image(start + region.top * stride + region.left, stride, region.width, region.height)
            self._add_octave(self._doubled(box, cubic=True) if region.doubled else box, 1, region.to_image)
        self.blurrings.append(Blurring(0, self._blur_blocks, 0))

    def _plan_full_frame(self, frame: Image) -> None:
        """Each octave starts from every other pixel of the last one's image at twice the base σ."""
        scale = full_frame_scale(frame.width * frame.height)
        size, to_image = resizing((frame.height, frame.width), scale, scale)
        source = self._doubled(self._shrunk(frame, *size) if scale < 1 else frame, cubic=False)
        step, unit, first_block = 1, 0.5, 0
        while stack := self._add_octave(source, step, to_image * (unit, unit, 1)):
            self.blurrings.append(Blurring(first_block, self._blur_blocks - first_block, step))
            _, _, width, height = stack
            source = Image(stack.start + LAYERS * width * height, 2 * width, width // 2, height // 2)
            step, unit, first_block = 2, 2 * unit, self._blur_blocks
        self.tiles = 1

    def _add_octave(self, source: Image, step: int, to_image: np.ndarray) -> Image | None:
        """The octave's first Gaussian image, or None if it is all border."""
        _, _, width, height = source
        if min(width, height) <= 2 * self.method.border:
            return None
        stack = self._new_image(width, height, LAYERS + 3)
        across, down = blocks(width, TILE), blocks(height, TILE)
        places = width, height, stack.start, source.start, source.stride, step
        shares = self._blur_blocks, self.scan_blocks, self.tiles, across, down
        transform = to_image[[0, 1, 0, 1], [0, 1, 2, 2]].astype(np.float32)
        self._rows.append(np.concatenate([places, shares, transform.view(np.int32)]))
        self._blur_blocks += blocks(width, BLUR_TILE[0]) * blocks(height, BLUR_TILE[1])
        self.scan_blocks += blocks(width, SCAN_TILE[0]) * blocks(height, SCAN_TILE[1])
        self.tiles += across * down
        return stack

    def _shrunk(self, source: Image, width: int, height: int) -> Image:
        target = self._new_image(width, height)
        self.resamplings.append(Resampling("shrink", width * height, (*source, target.start, width, height)))
        return target

    def _doubled(self, source: Image, cubic: bool) -> Image:
        target = self._new_image(2 * source.width, 2 * source.height)
        pixels = target.width * target.height
        self.resamplings.append(Resampling("enlarge", pixels, (*source, target.start, cubic)))
        return target

    def _new_image(self, width: int, height: int, layers: int = 1) -> Image:
        image = Image(self.floats, width, width, height)
        self.floats += blocks(width * height * layers, 32) * 32  # whole cache lines
        return image


@cache
def filters() -> np.ndarray:
    """(3, layers, MAX_RADIUS + 1): each layer's whole blur, from the centre outwards.

    The sets serve `robust`, the first octave of `paper`, and its later ones. They are products of the very
    filters that the CPU applies one after another, cut where the tails no longer show in a float.
    """
    first, later = (
        [_opencv_gaussian(blur) for blur in blur_steps(PAPER.base_sigma, present)]
        for present in (1.0, PAPER.base_sigma)
    )
    table = np.zeros((3, LAYERS + 3, MAX_RADIUS + 1))
    for rows, steps in zip(table, (KERNELS, first, later), strict=True):
        products = accumulate((step.ravel().astype(float) for step in steps), np.convolve)
        for row, product in zip(rows, products, strict=True):
            half = product[len(product) // 2 :][: len(row)]
            row[: len(half)] = np.where(half > NEGLIGIBLE_WEIGHT, half, 0)
    return (table / (2 * table.sum(axis=2, keepdims=True) - table[..., :1])).astype(np.float32)


def _opencv_gaussian(sigma: float) -> np.ndarray:
    return cv2.getGaussianKernel(round(8 * sigma + 1) | 1, sigma)
