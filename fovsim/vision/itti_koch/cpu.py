"""The array primitives of Itti-Koch, for the CPU. Stacks of maps are float32, shape (frames, maps, h, w).

Hot loops run over whole rows from zero, with no negative offsets, so that LLVM vectorises them.
"""

import numpy as np

from fovsim.vision.core import filters
from fovsim.vision.itti_koch.cpu_gabor import with_orientations
from fovsim.vision.itti_koch.cpu_maps import join_opposites, mix, normalise, smooth_roots
from fovsim.vision.itti_koch.cpu_pyramid import average_pairs, contrast, halve, opponent_channels

__all__ = ["contrasts", "join_opposites", "mix", "normalise", "pyramids", "smooth_roots"]

Pyramids = list[list[np.ndarray]]  # by frame and level, each (7, h, w)


def pyramids(images: np.ndarray, depth: int, colour_per_pixel: bool, damping: float) -> Pyramids:
    """`depth` levels of I, RG, BY and four orientations, starting at a quarter of each side of `images`."""
    result = []
    for image in images:
        if colour_per_pixel:
            levels = [halve(opponent_channels(image, damping))]
        else:
            levels = [opponent_channels(average_pairs(image), damping)]
        while len(levels) < depth:
            levels.append(halve(levels[-1]))
        result.append([with_orientations(level) for level in levels])
    return result


def contrasts(pyramids: Pyramids, scales: np.ndarray, polarities: np.ndarray) -> np.ndarray:
    """One map per polarity and scale on the grid of the third level, faded at the border.

    A row of `scales` is a centre's level, from 0 to 2, and the gap to its surround. See `contrast`.
    """
    grid = pyramids[0][2].shape[1:]
    maps = np.empty((len(pyramids), len(polarities), len(scales), *grid), np.float32)
    for levels, out in zip(pyramids, maps, strict=True):
        for scale, (level, gap) in enumerate(scales.tolist()):
            contrast(levels[level], levels[level + gap], gap, polarities, 2 - level, out[:, scale])
    maps *= filters.table(maps, filters.border_fade, *grid)
    return maps.reshape(len(pyramids), -1, *grid)
