"""Moves an aim point to the middle of the small thing under it.

One saliency cell spans half the telephoto's field, so a centroid alone often leaves a sign cut off.
"""

import cv2
import numpy as np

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
