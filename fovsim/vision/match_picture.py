"""A picture of a match: the sample beside the image, with what agrees or what differs."""

import cv2
import numpy as np

from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.vision.core.homography import project, resize
from fovsim.vision.match import Match

GREEN, AMBER, RED, BLUE = (40, 220, 90), (255, 180, 0), (255, 50, 50), (70, 190, 255)
BACKDROP = 32
GAP = 8
MIN_SIDE, MAX_SIDE = 480, 1280
MAX_LINES = 16
_DIMMED = 0.6
_LEAST_REACH, _MOST_REACH = 0.07, 0.3  # of the sample's longer side, from the middle of a difference


def draw_match(sample: ImageSource, image: ImageSource, match: Match) -> np.ndarray:
    """uint8 RGB. The outline is green if confirmed, amber for a look-alike, and blue for a hint.

    A red box surrounds the difference that speaks against it, on both sides. Lines join a few features,
    unless there is evidence against, which they might hide.
    """
    sample, image = as_rgb(sample), as_rgb(image)
    side = int(np.clip(max(image.shape), MIN_SIDE, MAX_SIDE))
    right, to_right = _fitted(image, side, side)
    left, to_left = _fitted(sample, side // 2, len(right))
    if match.difference is not None and match.homography is not None:
        box = _differing_box(match, max(sample.shape))
        for panel, to_panel in ((left, to_left), (right, to_right @ match.homography)):
            _spotlight(panel, _pixels(to_panel, box))
    colour = GREEN if match.confirmed else AMBER if match.found or match.contradicted else BLUE
    if match.outline is not None:
        cv2.polylines(right, [_pixels(to_right, match.outline)], True, colour, 2, cv2.LINE_AA)

    top, offset = (len(right) - len(left)) // 2, left.shape[1] + GAP
    picture = np.full((len(right), offset + right.shape[1], 3), BACKDROP, np.uint8)
    picture[top : top + len(left), : left.shape[1]] = left
    picture[:, offset:] = right
    shown = slice(None, 0 if match.contradicted else None, match.inliers // MAX_LINES + 1)
    starts = _pixels(to_left, match.sample_points[shown]) + np.array([0, top])
    ends = _pixels(to_right, match.image_points[shown]) + np.array([offset, 0])
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        cv2.line(picture, start, end, BLUE, 1, cv2.LINE_AA)
        for point in (start, end):
            cv2.circle(picture, point, 2, BLUE, cv2.FILLED, cv2.LINE_AA)
    return picture


def _differing_box(match: Match, side: int) -> np.ndarray:
    """(4, 2), in the sample: round the difference, and the differing windows that adjoin it."""
    assert match.homography is not None and match.difference is not None
    back = np.linalg.inv(match.homography)
    middle, windows = project(back, match.difference[None]), project(back, match.windows)
    points, margin = middle, _LEAST_REACH * side
    is_near = np.abs(windows - middle).max(1) < _MOST_REACH * side
    for window in sorted(windows[match.differing & is_near], key=lambda at: np.linalg.norm(at - middle)):
        if np.linalg.norm(points - window, axis=1).min() < margin:
            points = np.vstack([points, window])
    low = np.minimum(points.min(0) - margin / 2, middle[0] - margin)
    high = np.maximum(points.max(0) + margin / 2, middle[0] + margin)
    return np.array([low, (high[0], low[1]), high, (low[0], high[1])])


def _spotlight(panel: np.ndarray, box: np.ndarray) -> None:
    """The rest is dimmed, so that the box shows on a red sign too."""
    inside = cv2.fillPoly(np.zeros(panel.shape[:2], np.uint8), [box], 1)
    cv2.copyTo(cv2.convertScaleAbs(panel, alpha=_DIMMED), 1 - inside, panel)
    cv2.polylines(panel, [box], True, RED, 2, cv2.LINE_AA)


def _fitted(image: np.ndarray, width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    scale = min(width / image.shape[1], height / image.shape[0])
    scaled, back = resize(image, scale, scale)
    return scaled.copy(), np.linalg.inv(back)  # it is drawn on


def _pixels(affine: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.rint(project(affine, points).clip(-1e6, 1e6)).astype(np.int32)
