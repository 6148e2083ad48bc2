"""Finds the sign in its sample, which may be a snapshot taken at an angle with a margin of wall."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from fovsim.vision.core.homography import corners, project, resize

_WORKING_PIXELS = 40_000
_LEAST_SHARE = 0.15  # of the sample, that a plate fills
_SOLID = 0.88  # of its convex hull
_STRAYS = 0.04  # print outside a plate, as a share of its area, shows that it is only part of the sign
_FOUR_SIDED = 0.94


class Plate(NamedTuple):
    """The part of a sample that is the sign, seen from the front."""

    to_sample: np.ndarray
    """(3, 3), from the unit square to the sample's pixels."""
    size: np.ndarray
    """Its width and height, in about the sample's pixels."""
    border: np.ndarray
    """(n, 2), a convex polygon in the unit square."""

    @property
    def outline(self) -> np.ndarray:
        return project(self.to_sample, UNIT_SQUARE)

    @property
    def middle(self) -> np.ndarray:
        """(1, 2)."""
        return project(self.to_sample, np.full((1, 2), 0.5))

    def box(self, left: float, top: float, width: float, height: float) -> "Plate":
        """A rectangle of it, in shares of its sides. It may reach out into the margin."""
        to_sample = self.to_sample @ [[width, 0, left], [0, height, top], [0, 0, 1]]
        return Plate(to_sample, self.size * (width, height), UNIT_SQUARE)

    def pixels_to_sample(self, size: tuple[int, int]) -> np.ndarray:
        width, height = size
        return self.to_sample @ [[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]]

    def picture(self, sample: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """The plate at this (width, height), filtered so that fine texture does not alias."""
        twice = 2 * size[0], 2 * size[1]
        scale = min(1, float((twice / self.size).max()))
        sample, back = resize(sample, scale, scale)
        warp, flags = (
            np.linalg.solve(back, self.pixels_to_sample(twice)),
            cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        large = cv2.warpPerspective(sample, warp, twice, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return cv2.resize(cv2.GaussianBlur(large, (0, 0), 0.7), size, interpolation=cv2.INTER_AREA)


UNIT_SQUARE = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])


def find_plate(sample: np.ndarray) -> Plate:
    """A solid convex shape whose colours the sample's rim lacks, or else the whole RGB sample."""
    scale = min(1, (_WORKING_PIXELS / sample[..., 0].size) ** 0.5)
    small, back = resize(sample, scale, scale)
    masks = chain([_off_the_backdrop(small)], _unlike_the_wall(small)) if min(small.shape[:2]) >= 24 else []
    shapes = (_solid_shape(mask, thinnest) for mask in masks for thinnest in (7, 15))
    hull = next((shape for shape in shapes if shape is not None), None)
    if hull is None:
        return _plate(corners(sample.shape))
    hull = project(back, hull)
    (left, top), (right, bottom) = hull.min(axis=0), hull.max(axis=0)
    quadrilateral = _four_sides(hull)
    if quadrilateral is not None:
        return _plate(quadrilateral)
    return _plate(np.array([[left, top], [right, top], [right, bottom], [left, bottom]]), hull)


def _plate(outline: np.ndarray, hull: np.ndarray | None = None) -> Plate:
    to_sample = cv2.getPerspectiveTransform(UNIT_SQUARE.astype(np.float32), outline.astype(np.float32))
    sides = np.linalg.norm(outline - np.roll(outline, -1, axis=0), axis=1)
    border = UNIT_SQUARE if hull is None else project(np.linalg.inv(to_sample), hull)
    return Plate(to_sample, (sides[:2] + sides[2:]) / 2, border)


def _off_the_backdrop(image: np.ndarray) -> np.ndarray:
    """Catalogues show things on pure white."""
    mask = (image.min(axis=2) < 250).astype(np.uint8)
    return mask if np.r_[mask[:, 0], mask[:, -1]].mean() < 0.1 else np.zeros_like(mask)


def _unlike_the_wall(image: np.ndarray) -> Iterator[np.ndarray]:
    """First by the colours of the rim and the middle. A sign may touch the rim, so then by that guess's."""
    lightness, a, b = np.moveaxis(cv2.cvtColor(image, cv2.COLOR_RGB2LAB).astype(np.intp), -1, 0)
    bins = (a // 4 * 64 + b // 4) * 32 + lightness // 8

    def density(where: np.ndarray) -> np.ndarray:
        counts = np.bincount(bins[where], minlength=64 * 64 * 32).astype(np.float32) / max(where.sum(), 1)
        counts = cv2.GaussianBlur(counts.reshape(-1, 32), (7, 1), 1.2)
        return cv2.GaussianBlur(counts.reshape(64, 64, 32), (3, 3), 0.6).ravel()[bins]

    rows, columns = bins.shape
    wall, sign = np.ones(bins.shape, bool), np.zeros(bins.shape, bool)
    wall[2:-2, 2:-2], sign[rows // 5 : -(rows // 5), columns // 5 : -(columns // 5)] = False, True
    mask = (density(wall) < 0.3 * density(sign) + 1e-4).astype(np.uint8)
    yield mask
    if (points := cv2.findNonZero(_opened(mask, 5))) is not None:
        sign = cv2.fillConvexPoly(np.zeros_like(mask), cv2.convexHull(points), 1) > 0
        if sign.mean() < 0.9:
            yield (density(~sign) < 0.5 * density(sign)).astype(np.uint8)


def _opened(mask: np.ndarray, side: int) -> np.ndarray:
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((side, side), np.uint8))


def _solid_shape(mask: np.ndarray, thinnest: int) -> np.ndarray | None:
    """The convex hull of the one large shape in a mask, with its holes filled and its thin parts cut off."""
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    filled = cv2.drawContours(np.zeros_like(mask), contours, -1, 1, cv2.FILLED)
    contours = cv2.findContours(_opened(filled, thinnest), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not contours:
        return None
    shape, size = max(contours, key=cv2.contourArea), np.array(mask.shape[::-1])
    hull, area = cv2.convexHull(shape), cv2.contourArea(shape)
    is_central = cv2.pointPolygonTest(hull, (size / 2).tolist(), False) >= 0
    if not is_central or area < max(_LEAST_SHARE * mask.size, _SOLID * cv2.contourArea(hull)):
        return None
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(filled)
    strays = (boxes[:, :2] > 2).all(axis=1) & (boxes[:, :2] + boxes[:, 2:4] < size - 2).all(axis=1)
    strays[[0, labels[tuple(shape[0, 0, ::-1])]]] = False
    return None if boxes[strays & (boxes[:, 4] > 8), 4].sum() > _STRAYS * area else hull[:, 0].astype(float)


def _four_sides(hull: np.ndarray) -> np.ndarray | None:
    """The corners, clockwise from the top left, if the hull is all but a quadrilateral."""
    points = hull
    while len(points) > 4:  # drop the side whose neighbours meet nearest to it
        sides = np.roll(points, -1, axis=0) - points
        before, after = np.roll(sides, 1, axis=0), np.roll(sides, -1, axis=0)
        turn = _cross(before, after)
        reach = _cross(sides, after) / np.where(turn > 1e-9, turn, np.nan)
        side = int(np.nanargmin(reach * _cross(before, sides)))
        points = points.copy()
        points[side] += reach[side] * before[side]
        points = np.delete(points, (side + 1) % len(points), axis=0)
    if len(points) < 4 or _area(hull) < _FOUR_SIDED * _area(points):
        return None
    sides = np.roll(points, -1, axis=0) - points
    rightwards = (sides[:, 0] - np.roll(sides[:, 0], 2)) / (
        np.hypot(*sides.T) + np.roll(np.hypot(*sides.T), 2)
    )
    return np.roll(points, -int(rightwards.argmax()), axis=0)


def _cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]


def _area(polygon: np.ndarray) -> float:
    return cv2.contourArea(polygon.astype(np.float32))
