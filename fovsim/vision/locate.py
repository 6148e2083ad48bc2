"""Finds a patch of one grey picture in another."""

import cv2
import numpy as np


def locate(patch: np.ndarray, image: np.ndarray, least: float = 0.8) -> np.ndarray | None:
    """Where the patch's middle lies in the image, to a fraction of a pixel. None without one clear match."""
    if patch.std() < 2:
        return None
    scores = cv2.matchTemplate(image, patch, cv2.TM_CCOEFF_NORMED)
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    if best < least or not (0 < x < scores.shape[1] - 1 and 0 < y < len(scores) - 1):
        return None
    lines = scores[y, x - 1 : x + 2], scores[y - 1 : y + 2, x]
    fraction = [(after - before) / (2 * (2 * best - before - after) + 1e-12) for before, _, after in lines]
    rivals = scores.copy()
    cv2.circle(rivals, (x, y), min(patch.shape) // 3, -1.0, cv2.FILLED)
    if 1 - rivals.max() < 1.5 * (1 - best):  # a straight edge or a repeating pattern
        return None
    return np.add((x, y), fraction) + (np.array(patch.shape[::-1]) - 1) / 2
