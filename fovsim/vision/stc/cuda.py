"""The array primitives of sampled template collation, for the GPU.

They are those of `stc_cpu`, with a leading batch axis on all but the templates' places, which frames share.
"""

import cv2
import numpy as np

from fovsim.vision.core.arrays import Array
from fovsim.vision.core.cuda.kernels import Kernels, blocks
from fovsim.vision.core.cuda.runtime import cupy, per_device
from fovsim.vision.stc.cpu import ENTROPY_BINS, SQUARED_REACH

_THREADS = 256
_SQUARES_PER_BLOCK = 4  # these six are as in the kernels
_WHITENED_VALUES = 48
_ROWS_PER_BLOCK = 64
_PAIR_TILE = 64
_PAIR_BLOCK = 16, 16
_CELLS_PER_BLOCK = 128

_templates, _whitening = Kernels("stc_templates.cu"), Kernels("stc_whiten.cu")
_scores = Kernels("stc_collate.cu")


def to_lab(images: Array, halvings: int) -> Array:
    """The images' sides are multiples of 2^halvings."""
    assert halvings <= 2
    frames, height, width = len(images), images.shape[1] >> halvings, images.shape[2] >> halvings
    lab = cupy().empty((frames, height, width, 3), np.uint8)
    grid = blocks(height * width, _THREADS), frames
    _templates.to_lab(grid, _THREADS, images, _lab_of_every_colour(), lab, height, width, halvings)
    return lab


def cut_templates(lab: Array, corners: Array, side: int, samples: int) -> Array:
    (frames, height, width, _), count = lab.shape, len(corners)
    templates = cupy().empty((frames, count, 3, samples**2), np.float32)
    launch = (blocks(count * 3 * samples**2, _THREADS), frames), _THREADS
    _templates.cut_templates(*launch, lab, corners, templates, height, width, count, samples, side // samples)
    return templates


def whiten(templates: Array, noise: float, trace_share: float, deviation: float) -> Array:
    frames, count, channels, samples = templates.shape
    assert channels * samples == _WHITENED_VALUES
    parts, side = blocks(count, _ROWS_PER_BLOCK), _WHITENED_VALUES + 1
    moments = cupy().empty((frames, parts, side, side), np.float64)
    factors = cupy().empty((frames, side, _WHITENED_VALUES), np.float64)
    whitened = cupy().empty_like(templates)
    _whitening.moments((parts, frames), _THREADS, templates, moments, count)
    _whitening.factorise(frames, _THREADS, moments, factors, parts, count, noise, trace_share)
    _whitening.substitute((parts, frames), _ROWS_PER_BLOCK, templates, factors, whitened, count, deviation)
    return whitened


def entropies(lab: Array, corners: Array, side: int) -> Array:
    (frames, height, width, _), count = lab.shape, len(corners)
    bits = cupy().empty((frames, count), np.float32)
    launch = (blocks(count, _SQUARES_PER_BLOCK), frames), (ENTROPY_BINS, _SQUARES_PER_BLOCK)
    _templates.entropies(*launch, lab, corners, bits, height, width, count, side)
    return bits


def collate(templates: Array, positions: Array, gains: Array, offset: float) -> tuple[Array, Array]:
    frames, count, _, samples = templates.shape
    tiles = blocks(count, _PAIR_TILE)
    partial = cupy().empty((2, frames, tiles, count), np.float32)
    launch = (tiles, tiles, frames), _PAIR_BLOCK
    _scores.collate(*launch, templates, positions, gains, partial, count, samples, offset, SQUARED_REACH)
    sums = partial.sum(axis=2)
    return sums[0], sums[1]


def cell_sums(scores: Array, cells: Array, shape: tuple[int, int]) -> Array:
    (frames, count), size = scores.shape, shape[0] * shape[1]
    sums = cupy().empty((frames, 2, *shape), np.float32)
    grid = blocks(size, _CELLS_PER_BLOCK), frames
    _scores.cell_sums(grid, _CELLS_PER_BLOCK, cupy().ascontiguousarray(scores), cells, sums, count, size)
    return sums


@per_device
def _lab_of_every_colour() -> Array:
    """48 MiB, from OpenCV itself. Whitening would magnify a formula that rounded one level differently."""
    colours = np.arange(1 << 24, dtype="<u4").view(np.uint8).reshape(4096, 4096, 4)
    return cupy().asarray(cv2.cvtColor(colours, cv2.COLOR_RGB2Lab))
