"""The object map: a saliency map cut into ranked candidate regions."""

from dataclasses import dataclass

import cv2
import numpy as np

_MAX_GRID_WIDTH = 160
_MAX_REGIONS = 64
_CORE = 0.5  # the share of a peak's height above which its slopes count as its own
_PEAK_REACH = 1 / 40  # of the map's width, either way


@dataclass(frozen=True, eq=False)
class Region:
    centroid: tuple[float, float]
    peak: float
    """As a share of the map's maximum."""
    mask: np.ndarray


def find_regions(
    saliency: np.ndarray, size: tuple[int, int], threshold: float, split: bool = False
) -> list[Region]:
    """Regions above `threshold` times the maximum, by falling peak, aimed at their weighted centroids.

    The map may have any resolution; pixels refer to an image of `size` (width, height). Regions are
    8-connected components. With `split`, each local peak is a region, so that neighbours do not merge.
    """
    grid = saliency.astype(np.float32)
    if grid.shape[1] > _MAX_GRID_WIDTH:
        shape = _MAX_GRID_WIDTH, max(1, round(len(grid) * _MAX_GRID_WIDTH / grid.shape[1]))
        grid = cv2.resize(grid, shape, interpolation=cv2.INTER_AREA)
    if grid.max() <= max(grid.min(), 0):
        return []
    grid = grid.clip(min=0) / grid.max()
    chosen = grid >= threshold
    reach = max(1, round(_PEAK_REACH * grid.shape[1]))
    neighbourhood = np.ones((2 * reach + 1,) * 2, np.uint8)
    if split:
        chosen &= grid >= cv2.dilate(grid, neighbourhood)
    count, labels = cv2.connectedComponents(chosen.astype(np.uint8), connectivity=8)
    peaks = np.zeros(count, np.float32)
    np.maximum.at(peaks, labels[chosen], grid[chosen])

    regions = []
    for label in np.argsort(-peaks, kind="stable")[: min(count - 1, _MAX_REGIONS)]:
        region = labels == label
        if split:
            region = cv2.dilate(region.astype(np.uint8), neighbourhood).astype(bool)
            region &= grid >= _CORE * peaks[label]
        rows, columns = np.nonzero(region)
        weights = grid[rows, columns] / grid[rows, columns].sum()
        x = (weights @ columns + 0.5) * size[0] / grid.shape[1] - 0.5
        y = (weights @ rows + 0.5) * size[1] / grid.shape[0] - 0.5
        regions.append(Region((float(x), float(y)), float(peaks[label]), region))
    return regions
