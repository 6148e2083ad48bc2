"""Made-up views of a sample. One that cannot be found in these will not be found in a room.

Counting features is not enough: a disc, a rectangle or a chequerboard has many, but they are all alike.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from fovsim.vision.homography import resize

# In pixels. `paper` describes the sample at its own size, so all its features may be fine ones.
AREAS = {"robust": (40_000, 60_000), "paper": (40_000, 250_000, 1_500_000)}
MARGIN = 16
STRETCH, BLUR = 1.08, 0.7  # enough that accidents of rounding do not repeat
WALL = 128


def rehearsal_views(sample: np.ndarray, profile: str) -> Iterator[np.ndarray]:
    """The grey sample on a plain wall, a little stretched, turned and blurred."""
    for area in AREAS[profile]:
        scale = (area / sample.size) ** 0.5
        sign, _ = resize(sample, scale * STRETCH, scale / STRETCH)
        height, width = sign.shape
        warp = cv2.getRotationMatrix2D((width / 2, height / 2), np.degrees(2 * MARGIN / max(sign.shape)), 1)
        warp[:, 2] += MARGIN
        view = cv2.warpAffine(sign, warp, (width + 2 * MARGIN, height + 2 * MARGIN), borderValue=WALL)
        yield cv2.GaussianBlur(view, (0, 0), BLUR)
