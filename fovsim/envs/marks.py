"""Where candidates fall in a wide picture, and how they are drawn on it. They are ranked from 1."""

from collections.abc import Sequence

import cv2
import numpy as np

from fovsim.gaze.events import Candidate
from fovsim.head import Camera, Pose

Mark = tuple[int, float, float, bool]
"""Rank, x, y, and whether it is a reserve. The report's `candidates.html` draws them as SVG."""

CYAN = (0, 229, 255)


def points_in_view(points: list[np.ndarray], camera: Camera, pose: Pose) -> list[tuple[int, float, float]]:
    """The index and pixel of each world point that lies in the picture."""
    pixels = camera.project(np.reshape(points, (-1, 3)), pose)
    inside = (pixels >= -0.5) & (pixels < camera.size)
    return [(index, x, y) for index, (x, y) in enumerate(pixels.tolist()) if inside[index].all()]


def candidate_marks(candidates: Sequence[Candidate], camera: Camera, pose: Pose) -> list[Mark]:
    """Of those in the picture, with the best last, so that it is drawn on top."""
    seen = points_in_view([candidate.point for candidate in candidates], camera, pose)
    return [(slot + 1, x, y, candidates[slot].proposal.reserve) for slot, x, y in reversed(seen)]


def draw_marks(image: np.ndarray, marks: Sequence[Mark]) -> np.ndarray:
    radius = round(image.shape[1] / 36)
    for rank, x, y, _ in marks:
        cv2.circle(image, (round(x), round(y)), radius, CYAN, 1 + radius // 11, cv2.LINE_AA)
        corner = round(x) + radius + 1, round(y) - radius // 2
        for colour, thickness in (((0, 0, 0), 3), ((255, 255, 255), 1)):
            cv2.putText(
                image, str(rank), corner, cv2.FONT_HERSHEY_SIMPLEX, 0.5, colour, thickness, cv2.LINE_AA
            )
    return image
