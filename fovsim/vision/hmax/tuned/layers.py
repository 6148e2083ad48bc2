"""Three layers of templates, pooled over rings round the middle, and the gradient of their loss."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special

from fovsim.vision.hmax.tuned.maps import CHANNELS, mirrored

CELLS = 6
"""Along each side of the last layer."""
_WIDTHS = 48, 64, 96
_CELL_WEIGHT = 2  # of the cells' loss against the picture's
_RING_OF = np.digitize(np.hypot(*(np.indices((CELLS, CELLS)) - (CELLS - 1) / 2)).ravel(), (1, 2.3))
_RINGS = (np.eye(3)[_RING_OF] / np.bincount(_RING_OF)).T.astype(np.float32)


class TunedLayers(NamedTuple):
    """Each is (inputs + 1, outputs), with the offsets in its last row."""

    spots: np.ndarray
    """Over 2 × 2 cells of the input."""
    parts: np.ndarray
    """Over 3 × 3 spots, at every other."""
    light: np.ndarray
    """From the whole picture's spots to every part, which can so allow for the white balance."""
    wholes: np.ndarray
    """Over 3 × 3 parts."""
    cell_classes: np.ndarray
    """Serves only learning, where every cell's class is a lesson of its own."""
    classes: np.ndarray

    def blocks(self, maps: np.ndarray) -> dict[str, np.ndarray]:
        """Features of a batch, the same for a picture and its mirror image."""
        pooled = (_forward(self, maps).pooled + _forward(self, mirrored(maps)).pooled) / 2
        logits = _affine(pooled, self.classes)
        return {
            "tuned": np.sqrt(pooled / (pooled.sum(axis=1, keepdims=True) + 1e-6)),
            "tuned_classes": logits - logits.mean(axis=1, keepdims=True),
        }


def shapes(classes: int) -> list[tuple[int, int]]:
    spots, parts, wholes = _WIDTHS
    inputs = 4 * CHANNELS, 9 * spots, spots, 9 * parts, wholes, len(_RINGS) * wholes
    outputs = spots, parts, parts, wholes, classes, classes
    return [(rows + 1, columns) for rows, columns in zip(inputs, outputs, strict=True)]


class _Responses(NamedTuple):
    inputs: list[np.ndarray]
    """Of `spots`, `parts`, `light` and `wholes`."""
    spots: np.ndarray
    parts: np.ndarray
    wholes: np.ndarray
    pooled: np.ndarray


def _forward(layers: TunedLayers, maps: np.ndarray) -> _Responses:
    count, side = len(maps), 2 * CELLS
    squares = maps.reshape(count, side, 2, side, -1).swapaxes(2, 3).reshape(count, side, side, -1)
    spots = _rectified(_affine(squares, layers.spots))
    of_spots, overall = _windows(spots, 2), spots.mean(axis=(1, 2), keepdims=True)
    parts = _rectified(_affine(of_spots, layers.parts) + _affine(overall, layers.light))
    of_parts = _windows(parts, 1)
    wholes = _rectified(_affine(of_parts, layers.wholes))
    pooled = (_RINGS @ wholes.reshape(count, CELLS**2, -1)).reshape(count, -1)
    return _Responses([squares, of_spots, overall, of_parts], spots, parts, wholes, pooled)


def gradients(layers: TunedLayers, maps: np.ndarray, classes: np.ndarray, cells: np.ndarray) -> TunedLayers:
    """Of the mean cross-entropy of the pictures' `classes` and of their `cells` (pictures, CELLS, CELLS)."""
    inputs, spots, parts, wholes, pooled = _forward(layers, maps)
    by_class = _errors(_affine(pooled, layers.classes), classes)
    by_cell = _CELL_WEIGHT * _errors(_affine(wholes, layers.cell_classes), cells)
    by_ring = _back(by_class, layers.classes).reshape(len(maps), len(_RINGS), -1)
    by_whole = (_back(by_cell, layers.cell_classes) + (_RINGS.T @ by_ring).reshape(wholes.shape)) * (
        wholes > 0
    )
    by_part = _spread(by_whole, layers.wholes, 1) * (parts > 0)
    by_light = by_part.sum(axis=(1, 2), keepdims=True)
    by_spot = _spread(by_part, layers.parts, 2) + _back(by_light, layers.light) / (2 * CELLS) ** 2
    by_spot *= spots > 0
    errors = by_spot, by_part, by_light, by_whole, by_cell, by_class
    return TunedLayers(*map(_weight_gradient, [*inputs, wholes, pooled], errors))


def _affine(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    products = _rows(values) @ weights[:-1]
    products += weights[-1]
    return products.reshape(*values.shape[:-1], -1)


def _back(errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (_rows(errors) @ weights[:-1].T).reshape(*errors.shape[:-1], -1)


def _weight_gradient(values: np.ndarray, errors: np.ndarray) -> np.ndarray:
    rows = _rows(errors)
    return np.vstack([_rows(values).T @ rows, np.ones(len(rows), rows.dtype) @ rows])


def _rows(values: np.ndarray) -> np.ndarray:
    return values.reshape(-1, values.shape[-1])


def _rectified(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0, out=values)


def _windows(values: np.ndarray, stride: int) -> np.ndarray:
    """The 3 × 3 round each cell, in one row."""
    padded = np.pad(values, ((0, 0), (1, 1), (1, 1), (0, 0)))
    windows = sliding_window_view(padded, (3, 3), axis=(1, 2))[:, ::stride, ::stride]
    return np.moveaxis(windows, 3, -1).reshape(len(values), CELLS, CELLS, -1)


def _spread(errors: np.ndarray, weights: np.ndarray, stride: int) -> np.ndarray:
    """Errors back through a layer over `_windows`."""
    side, by_window = CELLS * stride, _back(errors, weights).reshape(len(errors), CELLS, CELLS, 3, 3, -1)
    padded = np.zeros((len(errors), side + 2, side + 2, by_window.shape[-1]), errors.dtype)
    for row, column in np.ndindex(3, 3):
        padded[:, row : row + side : stride, column : column + side : stride] += by_window[
            :, :, :, row, column
        ]
    return padded[:, 1:-1, 1:-1]


def _errors(logits: np.ndarray, classes: np.ndarray) -> np.ndarray:
    wanted = classes[..., None] == np.arange(logits.shape[-1])
    return (special.softmax(logits, axis=-1) - wanted) / classes.size
