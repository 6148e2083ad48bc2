"""Searches a picture for the squares that a recogniser of whole objects likes best.

A square is (x, y, side): its middle and its side in pixels.
"""

from collections.abc import Callable

import cv2
import numpy as np

from fovsim.vision.core.arrays import resize
from fovsim.vision.segmentation.objectness import Things, overlaps

MARGIN = 1.15
"""A square's side, over the longer side of the object that it frames."""
_LARGEST_CROP = 192
_PAIRED, _GAP = 60, 0.1  # how many patches may pair up, and how far apart, as a share of their sides
_ALIKE = 0.6  # the overlap above which two squares are one guess
_WITHIN = 0.5  # of the smaller one's area, above which two squares show one object
_MOVES = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1.3), (0, 0, -1.1)])
_STEP = 0.14
_GRID_SIDES, _STRIDE = (0.42, 0.31, 0.23, 0.175), 0.28  # of the picture's height, and of a side
_PROMISING = 0.6
_BLENDING_COST = 0.5
_MIDDLE = cv2.circle(np.zeros((48, 48), np.uint8), (24, 24), 10, 1, cv2.FILLED)
_RING = np.pad(np.zeros((32, 32), np.uint8), 8, constant_values=1)

Rate = Callable[[list[np.ndarray]], np.ndarray]
"""(crops, classes): a strength, which from 1 up would give the crop that name."""


def boxes_of(squares: np.ndarray) -> np.ndarray:
    return np.concatenate([squares[..., :2] + sign * squares[..., 2:] / 2 for sign in (-1, 1)], axis=-1)


def guess_squares(things: Things, scores: np.ndarray, smallest: float, most: int) -> np.ndarray:
    """Round the likeliest patches, and round neighbouring pairs, since few objects are of one colour."""
    sides = (things.boxes[:, 2:] - things.boxes[:, :2]).max(axis=1)
    merits = np.sqrt(scores) * sides.clip(max=4 * smallest)
    rows = np.argsort(-merits, kind="stable")[: 4 * most]
    first, second = (rows[each] for each in np.triu_indices(min(_PAIRED, len(rows)), 1))
    one, other = things.boxes[first], things.boxes[second]
    gaps = (np.maximum(one[:, :2], other[:, :2]) - np.minimum(one[:, 2:], other[:, 2:])).max(axis=1)
    touch = gaps < _GAP * (sides[first] + sides[second])
    pairs = np.hstack([np.minimum(one[:, :2], other[:, :2]), np.maximum(one[:, 2:], other[:, 2:])])[touch]
    boxes = np.vstack([things.boxes[rows], pairs])
    merits = np.concatenate([merits[rows], np.minimum(merits[first], merits[second])[touch]])
    squares = np.column_stack(
        [(boxes[:, :2] + boxes[:, 2:] - 1) / 2, MARGIN * (boxes[:, 2:] - boxes[:, :2]).max(1)]
    )
    order = np.argsort(-merits, kind="stable")
    squares = squares[order[squares[order, 2] >= smallest]]
    return squares[_apart(squares, most, lambda boxes, box: overlaps(boxes, box) > _ALIKE)]


def grid_squares(image: np.ndarray, most: int) -> np.ndarray:
    """Large ones all over, since no patch covers a near, printed thing. The most distinct are kept."""
    height, width = image.shape[:2]
    squares = np.array(
        [
            (x, y, side)
            for side in np.multiply(_GRID_SIDES, min(height, width))
            for x in np.arange(side / 3, width - side / 4, _STRIDE * side)
            for y in np.arange(side / 3, height - side / 4, _STRIDE * side)
        ]
    )
    scale = min(120 / min(height, width), 1)
    small = resize(image, (round(width * scale), round(height * scale)))
    return squares[np.argsort([blending(small, each) for each in squares * scale], kind="stable")[:most]]


def blending(image: np.ndarray, square: np.ndarray) -> float:
    """The share of the colours in its middle that go on outside it, as they do round a part of something."""
    lab = cv2.cvtColor(resize(crop(image, square * (1, 1, 1.5)), _RING.shape), cv2.COLOR_RGB2Lab)
    middle, ring = (
        cv2.calcHist([lab], [0, 1, 2], mask, [4, 14, 14], [0, 256, 30, 226, 30, 226]) / np.count_nonzero(mask)
        for mask in (_MIDDLE, _RING)
    )
    return float(np.minimum(middle, ring).sum())


def weigh(
    image: np.ndarray, square: np.ndarray, rate: Rate, column: int, strength: float
) -> tuple[np.ndarray, float]:
    """A better square, and the evidence for the class in `column`, which has `strength` in this one.

    Among hundreds of squares some look right by chance. A real object also does in the squares beside it.
    """
    near = square + _STEP * square[2] * _MOVES
    strengths = np.append(rate([crop(image, each) for each in near])[:, column], strength)
    better = np.average(np.vstack([near, square]), axis=0, weights=strengths**3 + 1e-9)
    return better, float(strengths.mean())


def best_squares(
    image: np.ndarray, guesses: np.ndarray, rate: Rate, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `most` squares that may overlap, and the evidence for each."""
    rated = rate([crop(image, square) for square in guesses])
    columns, strengths = rated.argmax(axis=1), rated.max(axis=1)
    rows = np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths >= _PROMISING)]
    rows = rows[_apart(guesses[rows], most, lambda boxes, box: overlaps(boxes, box) > _ALIKE * 2 / 3)]
    weighed = [weigh(image, guesses[row], rate, columns[row], strengths[row]) for row in rows]
    evidence = [each - _BLENDING_COST * blending(image, square) for square, each in weighed]
    return np.reshape([square for square, _ in weighed], (-1, 3)), np.array(evidence)


def one_for_each_object(squares: np.ndarray, evidence: np.ndarray, least: float) -> np.ndarray:
    """Those with at least so much evidence, best first, but none that mostly covers a better one."""
    squares = squares[np.argsort(-evidence, kind="stable")[: np.count_nonzero(evidence >= least)]]
    return squares[_apart(squares, len(squares), _show_one_object)]


def crop(image: np.ndarray, square: np.ndarray) -> np.ndarray:
    x, y, side = square.tolist()
    patch = cv2.getRectSubPix(image, (max(round(side), 1),) * 2, (x, y))
    return resize(patch, (_LARGEST_CROP, _LARGEST_CROP)) if side > _LARGEST_CROP else patch


def _show_one_object(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    shared = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(axis=1)
    return shared > _WITHIN * np.minimum(boxes[:, 2] - boxes[:, 0], box[2] - box[0]) ** 2


def _apart(
    squares: np.ndarray, most: int, clash: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> list[int]:
    """The rows of the first squares that clash with no earlier one that was kept."""
    boxes, is_open, kept = boxes_of(squares), np.ones(len(squares), bool), list[int]()
    while len(kept) < most and is_open.any():
        kept.append(int(is_open.argmax()))
        is_open &= ~clash(boxes, boxes[kept[-1]])
    return kept
