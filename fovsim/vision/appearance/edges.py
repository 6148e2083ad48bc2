"""Which edges of the sample the image lacks, and the reverse. Light changes only an edge's strength."""

from typing import NamedTuple

import cv2
import numpy as np

from fovsim.vision.appearance.grids import filled_in, from_cells, halved, ramp, smoothed, to_cells
from fovsim.vision.core.kernel_options import kernel

_REACH = 1  # pixels that an edge may be out of place
_GAIN_SLACK = 1.8
_ALIKE = 0.72  # the correlation of a cell's edges
_LEAST_CELLS = 4


class Edges(NamedTuple):
    """A picture's slopes, and for each pixel how far it is a line along a near side, such as a frame."""

    across: np.ndarray
    down: np.ndarray
    strength: np.ndarray
    off_frame: np.ndarray


class SampleEdges(NamedTuple):
    edges: Edges
    """Scaled so that the strong ones are about 1."""
    unit: float
    """That scale, in grey levels a pixel."""
    ink: np.ndarray
    """On the half grid, from 0 to 1: edges that are not a frame."""
    weight: np.ndarray
    """For each cell, its edges, of which a frame counts little. Signs of one family share theirs."""


class EdgeMatch(NamedTuple):
    correlation: np.ndarray
    """For each cell."""
    alike: np.ndarray
    """The cells that have edges, and the same ones."""
    gain: np.ndarray
    """For each cell, the image's contrast over the sample's."""
    missing: np.ndarray
    """On the half grid, from 0 to 1: the sample's ink that the image lacks."""
    extra: np.ndarray
    """Likewise the image's sharp edges that the sample lacks."""
    outlines: np.ndarray
    """Those, and also the faint ones and the frames: whatever may be the border of something else."""
    off_frame: np.ndarray
    """Where the image's edges are no frame."""


def find_edges(grey: np.ndarray, near_sides: np.ndarray) -> Edges:
    """`near_sides` (2, h, w) masks the bands along the left and right sides, and along the top and bottom."""
    across, down = (cv2.Sobel(grey, -1, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1)))
    x, y = np.abs(across), np.abs(down)
    framing = (near_sides[0] & (x > 2.5 * y)) | (near_sides[1] & (y > 2.5 * x))
    return Edges(across, down, _length(across, down), (~framing).astype(np.float32))


def sample_edges(grey: np.ndarray, near_sides: np.ndarray, inside: np.ndarray) -> SampleEdges:
    across, down, strength, off_frame = find_edges(grey, near_sides)
    unit = float(np.percentile(strength[inside], 97)) + 1e-3
    edges = Edges(across / unit, down / unit, strength / unit, off_frame)
    present = ramp(edges.strength, 0.12, 0.45) * inside
    return SampleEdges(
        edges, unit, halved(present * off_frame), to_cells(halved(present * (0.1 + 0.9 * off_frame)))
    )


def match_edges(sample: SampleEdges, image: Edges, valid: np.ndarray) -> EdgeMatch | None:
    """`valid` is 1 for the pixels to compare. None if next to nothing is alike."""
    own = sample.edges
    products = own.across * image.across + own.down * image.down, own.strength**2, image.strength**2
    shared, expected, seen = (to_cells(halved(product * valid)) for product in products)
    alike = (shared > _ALIKE * np.sqrt(expected * seen)) & (expected > 0.02)
    if alike.sum() < _LEAST_CELLS:
        return None
    gain = filled_in(shared * alike, expected * alike)
    to_units = cv2.resize(1 / gain, valid.shape[::-1])
    across, down, strength = (part * to_units for part in image[:3])
    missing, extra = np.zeros((2, *valid.shape), np.float32)
    _unmatched(own.across, own.down, own.strength, across, down, missing)
    _unmatched(across, down, strength, own.across, own.down, extra)
    missing *= ramp(own.strength, 0.12, 0.45) * own.off_frame * valid
    extra *= valid

    # The rim of a patch of glare is soft, so smoothing leaves it as it is.
    size = halved(strength)
    sharp = 2.5 * (size - _length(*(smoothed(halved(part), 1.5) for part in (across, down)))) + 0.05
    # Where glare has washed the contrast out, noise would pass for edges.
    trust = from_cells(ramp(gain / (shared[alike].sum() / expected[alike].sum()), 0.15, 0.4))
    pooled = [smoothed(cells, 0.6) for cells in (shared, expected, seen)]
    return EdgeMatch(
        pooled[0] / np.sqrt(pooled[1] * pooled[2] + 1e-9),
        alike,
        gain / sample.unit,
        halved(missing),
        halved(extra * image.off_frame) * ramp(np.minimum(size, sharp), 0.15, 0.45) * trust,
        halved(extra) * ramp(np.minimum(size, sharp), 0.07, 0.14) * trust,
        halved(image.off_frame) > 0.3,
    )


def _length(across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """OpenCV's own rounds differently from one address in memory to another."""
    return np.sqrt(across * across + down * down)


@kernel
def _unmatched(
    across: np.ndarray,
    down: np.ndarray,
    strength: np.ndarray,
    other_across: np.ndarray,
    other_down: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Fills `shares`, which are zero, with how much of each edge has no counterpart nearby."""
    rows, columns = strength.shape
    for y in range(_REACH, rows - _REACH):
        best, xs, ys = shares[y, _REACH:], across[y, _REACH:], down[y, _REACH:]
        for k in range((2 * _REACH + 1) ** 2):
            row, column = y - _REACH + k // (2 * _REACH + 1), k % (2 * _REACH + 1)
            us, vs = other_across[row, column:], other_down[row, column:]
            for x in range(columns - 2 * _REACH):
                along, aside = xs[x] * us[x] + ys[x] * vs[x], abs(xs[x] * vs[x] - ys[x] * us[x])
                best[x] = max(best[x], along - aside)
        lengths = strength[y, _REACH:]
        for x in range(columns - 2 * _REACH):
            support = np.float32(_GAIN_SLACK) * best[x] / (lengths[x] * lengths[x] + np.float32(1e-9))
            best[x] = max(np.float32(1) - support, np.float32(0))
