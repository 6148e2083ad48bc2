"""How well a saliency map predicts where people look, by the measures of the MIT saliency benchmark.

`fixated` is a mask of the map's shape, non-zero where someone looked. Score each image, then average.
"""

from collections.abc import Iterable

import numpy as np

from fovsim.inputs.errors import InputError


def auc_judd(saliency: np.ndarray, fixated: np.ndarray) -> float:
    """ROC area of fixated against unfixated pixels, with a threshold at each fixated value. Chance is 0.5."""
    hits = _fixated_values(saliency, fixated)
    others = saliency[fixated == 0]
    if others.size == 0:
        raise InputError("Every pixel is fixated. Pass a mask of fixation points, not a density map.")
    thresholds = np.unique(hits)[::-1]
    true_rate, false_rate = (np.r_[0, _share_at_least(values, thresholds), 1] for values in (hits, others))
    return float(np.diff(false_rate) @ (true_rate[1:] + true_rate[:-1]) / 2)


def nss(saliency: np.ndarray, fixated: np.ndarray) -> float:
    """Normalised scanpath saliency: the mean z-score at the fixations. Chance is 0."""
    hits = _fixated_values(saliency, fixated)
    if saliency.min() == saliency.max():
        return 0.0
    return float((hits.mean(dtype=float) - saliency.mean(dtype=float)) / saliency.std(dtype=float))


def shuffled_auc(saliency: np.ndarray, fixated: np.ndarray, elsewhere: Iterable[np.ndarray]) -> float:
    """ROC area against the fixations on other images, so that a centre bias earns nothing. Chance is 0.5.

    `elsewhere` holds `relative_points` of each other image. All of them count, and ties count half.
    """
    hits = _fixated_values(saliency, fixated)
    x, y = (np.concatenate(list(elsewhere)) * saliency.shape[::-1]).astype(int).T
    others = np.sort(saliency[y, x])
    ranks = np.searchsorted(others, hits, "left") + np.searchsorted(others, hits, "right")
    return float(ranks.mean() / (2 * len(others)))


def relative_points(fixated: np.ndarray) -> np.ndarray:
    """The fixations as (x, y) shares of the image's width and height, shape (n, 2)."""
    rows, columns = np.divmod(np.flatnonzero(fixated != 0), fixated.shape[1])  # far quicker than argwhere
    return (np.column_stack([columns, rows]) + 0.5) / fixated.shape[::-1]


def _fixated_values(saliency: np.ndarray, fixated: np.ndarray) -> np.ndarray:
    if saliency.shape != fixated.shape:
        raise InputError(
            f"The map is {saliency.shape} but the fixation mask is {fixated.shape}. Resize the map."
        )
    if not fixated.any():
        raise InputError("The fixation mask is empty. Leave this image out.")
    return saliency[fixated != 0]


def _share_at_least(values: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return 1 - np.searchsorted(np.sort(values), thresholds) / len(values)
