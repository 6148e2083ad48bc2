"""Tunes the layers by Muon (Jordan et al. 2024): momentum, with every step made orthogonal."""

from collections.abc import Callable, Iterable

import cv2
import numpy as np

from fovsim.vision.core.threads import threaded_map
from fovsim.vision.hmax.tuned.layers import CELLS, TunedLayers, gradients, shapes
from fovsim.vision.hmax.tuned.maps import in_other_light, mirrored

PASSES = 8
_BATCH = 64
_RATE, _MOMENTUM, _DECAY = 0.03, 0.9, 0.1
_WARM_UP = 20
_NEWTON_SCHULZ = 3.4445, -4.775, 2.0315


def cell_classes(pixel_classes: np.ndarray) -> np.ndarray:
    return cv2.resize(pixel_classes, (CELLS, CELLS), interpolation=cv2.INTER_NEAREST_EXACT)


def learn_layers(
    maps: np.ndarray,
    classes: np.ndarray,
    cells: np.ndarray,
    rng: np.random.Generator,
    progress: Callable[[range], Iterable[int]] = iter,
) -> TunedLayers:
    """Each picture has its `input_maps`, its class's number, and its `cell_classes`."""
    sizes = shapes(classes.max() + 1)
    layers = TunedLayers(*(rng.normal(0, (3 * size[0]) ** -0.5, size).astype(np.float32) for size in sizes))
    momenta = [np.zeros_like(weights) for weights in layers]
    steps = 1 + PASSES * len(maps) // _BATCH
    order = np.resize(np.concatenate([rng.permutation(len(maps)) for _ in range(PASSES)]), (steps, _BATCH))

    def slopes_on(batch: np.ndarray, is_mirrored: int, own: np.random.Generator) -> TunedLayers:
        shown, wanted = in_other_light(maps[batch].astype(np.float32), own), cells[batch]
        if is_mirrored:
            shown, wanted = mirrored(shown), wanted[:, :, ::-1]
        return gradients(layers, shown, classes[batch], wanted)

    with threaded_map() as in_threads:
        for step in progress(range(steps)):
            # Always two, so that the result does not depend on the number of cores.
            halves = in_threads(slopes_on, np.split(order[step], 2), [step % 2] * 2, rng.spawn(2))
            slopes = [(first + second) / 2 for first, second in zip(*halves, strict=True)]
            rate = _RATE * min(1, (step + 1) / _WARM_UP, 1.5 * (1 - step / steps))
            for weights, momentum, slope in zip(layers, momenta, slopes, strict=True):
                momentum *= _MOMENTUM
                momentum += slope
                weights *= 1 - _DECAY * rate
                weights -= rate * _orthogonal(slope + _MOMENTUM * momentum)
    return layers


def _orthogonal(matrix: np.ndarray) -> np.ndarray:
    """With its singular values brought near 1, so that rare directions are learnt as soon as common ones."""
    own, first, second = _NEWTON_SCHULZ
    matrix = matrix / (np.linalg.norm(matrix) + 1e-7)
    for _ in range(4):
        gram = matrix.T @ matrix
        matrix = own * matrix + matrix @ (first * gram + second * gram @ gram)
    return matrix
