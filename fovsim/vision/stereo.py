"""Disparity in a rectified grey pair: the left pixel (x, y) shows what the right pixel (x − d, y) shows."""

import cv2
import numpy as np

HALF_PATCH = (10, 7)
_MIN_CORRELATION = 0.6
_MIN_CONTRAST = 1.0
_BLOCK = 5


def disparity_at(
    left: np.ndarray,
    right: np.ndarray,
    point: tuple[float, float],
    most: int,
    half_patch: tuple[int, int] = HALF_PATCH,
    handicap: float = 0.0,
) -> float | None:
    """From 0 to `most` pixels, to a fraction of one, by normalised correlation. None without a good match.

    `handicap` comes off the correlation at `most`, since a repeating pattern also matches where it is not.
    """
    height, width = left.shape
    x, y = round(point[0]), round(point[1])
    if not (0 <= x < width and 0 <= y < height):
        return None
    rows = slice(max(y - half_patch[1], 0), y + half_patch[1] + 1)
    first, last = max(x - half_patch[0], 0), x + half_patch[0] + 1
    patch, start = left[rows, first:last], max(first - most, 0)
    if patch.std() < _MIN_CONTRAST:
        return None
    scores = cv2.matchTemplate(right[rows, start : last + 1], patch, cv2.TM_CCOEFF_NORMED)[0]
    peaks = scores == cv2.dilate(scores[None], np.ones((1, 3), np.uint8))[0]
    merits = np.where(peaks, scores - handicap * (first - start - np.arange(len(scores))) / max(most, 1), -1)
    best = int(merits.argmax())
    if not 0 < best < len(scores) - 1 or merits[best] < _MIN_CORRELATION:
        return None
    before, peak, after = scores[best - 1 : best + 2].tolist()
    disparity = first - start - best - (after - before) / (2 * (2 * peak - before - after) + 1e-9)
    return disparity if disparity > 0 else None


def disparity_map(left: np.ndarray, right: np.ndarray, most: int) -> np.ndarray:
    """float32 (h, w), from 0 to about `most` pixels, by semi-global matching. NaN without a good match."""
    count = 16 * (most // 16 + 1)
    matcher = cv2.StereoSGBM.create(
        numDisparities=count,
        blockSize=_BLOCK,
        P1=8 * _BLOCK**2,
        P2=64 * _BLOCK**2,
        disp12MaxDiff=1,
        uniquenessRatio=10,
        mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
    )
    # The matcher gives up on as many columns at the left as it tries disparities.
    padded = (cv2.copyMakeBorder(image, 0, 0, count, 0, cv2.BORDER_REPLICATE) for image in (left, right))
    disparity = matcher.compute(*padded)[:, count:].astype(np.float32) / 16
    disparity[(disparity <= 0) | (disparity > np.arange(left.shape[1]))] = np.nan
    return disparity
