"""A picture of a match: the sample beside the image, with lines between their features."""

import cv2
import numpy as np

from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.vision.core.homography import project, resize
from fovsim.vision.match import Match

GREEN, AMBER, RED, BLUE = (40, 220, 90), (255, 180, 0), (255, 50, 50), (70, 190, 255)
BACKDROP = 32
GAP = 8
MIN_SIDE, MAX_SIDE = 480, 1280
MAX_LINES = 40


def draw_match(sample: ImageSource, image: ImageSource, match: Match) -> np.ndarray:
    """uint8 RGB. The outline is green if confirmed, amber if only found, and blue for a hint.

    A red ring surrounds the difference that speaks against it.
    """
    sample, image = as_rgb(sample), as_rgb(image)
    side = int(np.clip(max(image.shape), MIN_SIDE, MAX_SIDE))
    right, to_right = _fitted(image, side, side)
    left, to_left = _fitted(sample, side // 2, len(right))
    colour = GREEN if match.confirmed else AMBER if match.found else BLUE
    if match.outline is not None:
        cv2.polylines(right, [_pixels(to_right, match.outline)], True, colour, 2, cv2.LINE_AA)
    if match.difference is not None and match.outline is not None:
        radius = max(12, round(cv2.contourArea(_pixels(to_right, match.outline)) ** 0.5 / 7))
        cv2.circle(right, _pixels(to_right, match.difference[None])[0].tolist(), radius, RED, 2, cv2.LINE_AA)

    top, offset = (len(right) - len(left)) // 2, left.shape[1] + GAP
    picture = np.full((len(right), offset + right.shape[1], 3), BACKDROP, np.uint8)
    picture[top : top + len(left), : left.shape[1]] = left
    picture[:, offset:] = right
    shown = slice(None, None, match.inliers // MAX_LINES + 1)
    starts = _pixels(to_left, match.sample_points[shown]) + np.array([0, top])
    ends = _pixels(to_right, match.image_points[shown]) + np.array([offset, 0])
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        cv2.line(picture, start, end, BLUE, 1, cv2.LINE_AA)
        for point in (start, end):
            cv2.circle(picture, point, 2, BLUE, cv2.FILLED, cv2.LINE_AA)
    return picture


def _fitted(image: np.ndarray, width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    scale = min(width / image.shape[1], height / image.shape[0])
    scaled, back = resize(image, scale, scale)
    return scaled, np.linalg.inv(back)


def _pixels(affine: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.rint(project(affine, points).clip(-1e6, 1e6)).astype(np.int32)
