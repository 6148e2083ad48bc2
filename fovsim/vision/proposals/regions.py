"""The object map: a saliency map cut into ranked candidate regions, each with an aim point.

Moves an aim point to the middle of the small thing under it. One saliency cell spans half the telephoto's
field, so a centroid alone often leaves a sign cut off.
"""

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


_HALF_WINDOW = 0.055  # of the image's width
_NEARBY = 0.3  # of the half window
_MIN_CONTRAST = 40  # summed over the channels
_CLOSING = np.ones((3, 3), np.uint8)


def _quantile(values: np.ndarray, share: float) -> np.ndarray:
    """Along the first axis. `np.quantile` takes ten times as long on so few bytes."""
    ordered = np.sort(values, axis=0, kind="stable")
    index, fraction = divmod(share * (len(ordered) - 1), 1)
    below, above = ordered[int(index)], ordered[min(int(index) + 1, len(ordered) - 1)]
    return below + (above - below) * np.float64(fraction)


def centre_on_object(image: np.ndarray, pixel: tuple[float, float]) -> tuple[float, float] | None:
    """The centre of what differs from its surroundings near `pixel`; None if nothing small stands apart."""
    half = max(8, round(_HALF_WINDOW * image.shape[1]))
    x, y = round(pixel[0]), round(pixel[1])
    left, top = max(x - half, 0), max(y - half, 0)
    window = image[top : y + half + 1, left : x + half + 1]
    background = _quantile(window[::3, ::3].reshape(-1, 3), 0.5)
    contrast = cv2.transform(cv2.absdiff(window, (*background.tolist(), 0)), np.ones((1, 3)))
    reach = round(_NEARBY * half)
    near = np.s_[
        max(y - top - reach, 0) : y - top + reach + 1, max(x - left - reach, 0) : x - left + reach + 1
    ]
    typical = float(_quantile(contrast[near].ravel(), 0.85))
    for threshold in (0.35 * typical, 0.7 * typical):
        stands_out = cv2.morphologyEx(
            (contrast > max(threshold, _MIN_CONTRAST)).astype(np.uint8), cv2.MORPH_CLOSE, _CLOSING
        )
        stands_out = cv2.morphologyEx(stands_out, cv2.MORPH_OPEN, _CLOSING)  # drops the lines between tiles
        count, labels, boxes, _ = cv2.connectedComponentsWithStats(stands_out)
        votes = np.bincount(labels[near].ravel(), minlength=count)[1:]
        if not votes.any():
            break
        column, row, width, height = boxes[1 + votes.argmax(), :4].tolist()
        if min(column, row, window.shape[1] - column - width, len(window) - row - height) > 0:
            return left + column + (width - 1) / 2, top + row + (height - 1) / 2
    return None
