"""Compact patches that stand out in a picture. Their boxes give a sign's pose at any size, shape and roll."""

from collections.abc import Iterable

import cv2
import numpy as np

_LEAST_AREA = 9
_LEAST_FILL = 0.45  # of its box
_WALL_CELL, _WALL_CELLS = 8, 11


def unlike_the_wall(image: np.ndarray) -> np.ndarray:
    """uint8: how far each pixel's colour is from the median of a square of about 90 pixels round it."""
    size = image.shape[1::-1]
    small = np.ascontiguousarray(cv2.blur(image, (3, 3))[::_WALL_CELL, ::_WALL_CELL])
    wall = cv2.resize(cv2.medianBlur(small, _WALL_CELLS), size)
    red, green, blue = cv2.split(cv2.absdiff(image, wall))
    return cv2.max(cv2.max(red, green), blue)


def patch_poses(strength: np.ndarray, thresholds: Iterable[float]) -> np.ndarray:
    """(n, 8) as in `template_kernels`: the boxes of what exceeds each threshold, rolled by at most 45°."""
    boxes, strength = [], cv2.GaussianBlur(strength, (3, 3), 0)  # or noise would make thousands
    for threshold in thresholds:
        mask = cv2.threshold(strength, threshold, 1, cv2.THRESH_BINARY)[1]
        for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            # A hole's contour runs the other way.
            if len(contour) > 3 and (area := -cv2.contourArea(contour, oriented=True)) >= _LEAST_AREA:
                centre, (width, height), degrees = cv2.minAreaRect(contour)
                if area > _LEAST_FILL * width * height:
                    boxes.append((*centre, width + 0.3, height + 0.3, degrees))
    x, y, width, height, degrees = np.reshape(boxes, (-1, 5)).T
    quarters = np.rint(degrees / 90)
    width, height = np.where(quarters % 2, (height, width), (width, height)) / 2
    roll = np.radians(degrees - 90 * quarters)
    cos, sin = np.cos(roll), np.sin(roll)
    return np.column_stack([x, y, width * cos, width * sin, -height * sin, height * cos, 0 * x, 0 * x])
