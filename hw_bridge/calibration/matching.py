"""Finding the same thing in two pictures."""

import cv2
import numpy as np

from fovsim.head import Frame
from fovsim.vision.locate import locate

_MIN_MATCHES = 8


def grey(frame: Frame) -> np.ndarray:
    return cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY)


def middle_of(image: np.ndarray, share: float) -> np.ndarray:
    """A centred crop."""
    top, left = (round(side * (1 - share) / 2) for side in image.shape[:2])
    return image[top:-top, left:-left]


def shift_of_middle(
    before: np.ndarray, after: np.ndarray, least: float = 0.8, share: float = 1 / 3
) -> np.ndarray | None:
    """How far the middle of one grey picture has moved in the next."""
    before, after = (cv2.GaussianBlur(image, (0, 0), 1.5) for image in (before, after))
    found = locate(middle_of(before, share), after, least)
    return None if found is None else found - (np.array(before.shape[::-1]) - 1) / 2


def feature_pairs(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The pixels (n, 2) of features that two grey pictures share. None if there are few."""
    orb = cv2.ORB_create(1500)
    (points_a, codes_a), (points_b, codes_b) = (
        orb.detectAndCompute(image, None) for image in (first, second)
    )
    if min(len(points_a), len(points_b)) < _MIN_MATCHES:
        return None
    neighbours = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(codes_a, codes_b, k=2)
    matches = [best for best, runner_up in neighbours if best.distance < 0.7 * runner_up.distance]
    if len(matches) < _MIN_MATCHES:
        return None
    pixels = np.array([(points_a[match.queryIdx].pt, points_b[match.trainIdx].pt) for match in matches])
    return pixels[:, 0], pixels[:, 1]


def textured_pixels(frame: Frame, count: int) -> list[tuple[float, float]]:
    """Well spread, best first, and away from the edges, where the lens model is worst."""
    image, width = grey(frame), frame.camera.width
    mask = np.zeros_like(image)
    middle_of(mask, 0.75)[:] = 1
    corners = cv2.goodFeaturesToTrack(
        image, count, 0.01, width / 25, mask=mask, blockSize=max(width // 50, 3)
    )
    return [] if corners is None else [(x, y) for x, y in corners.reshape(-1, 2).tolist()]
