"""The network in CuPy, in float32."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fovsim.vision.core.arrays import Array
from fovsim.vision.core.cuda.runtime import cupy, to_host
from fovsim.vision.dinov2.network import EPSILON, HEADS, WIDTH, Linear, Network, Norm, forward


class ArraySteps:
    """`xp` is CuPy, or NumPy for a reference."""

    def __init__(self, xp: Any) -> None:
        self._xp = xp
        self._uploaded: dict[int, tuple[np.ndarray, Array]] = {}

    def linear(self, tokens: Array, linear: Linear) -> Array:
        products = tokens.reshape(-1, tokens.shape[-1]) @ self._constant(linear.matrix)
        return products.reshape(*tokens.shape[:2], -1) + self._constant(linear.offset)

    embed = linear

    def normalise(self, tokens: Array, norm: Norm) -> Array:
        centred = tokens - tokens.mean(axis=-1, keepdims=True)
        spread = self._xp.sqrt((centred * centred).mean(axis=-1, keepdims=True) + EPSILON)
        return centred / spread * self._constant(norm.scale) + self._constant(norm.offset)

    def attend(self, query_key_value: Array) -> Array:
        count, length, _ = query_key_value.shape
        query, key, value = query_key_value.reshape(count, length, 3, HEADS, -1).transpose(2, 0, 3, 1, 4)
        scores = query @ key.swapaxes(2, 3) / math.sqrt(WIDTH / HEADS)
        weights = self._xp.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed = weights @ value / weights.sum(axis=-1, keepdims=True)
        return mixed.swapaxes(1, 2).reshape(count, length, WIDTH)

    def gelu(self, tokens: Array) -> Array:
        """By the usual cubic, within 0.0005."""
        exponent = tokens * (-1.5957691 - 0.0713548 * tokens * tokens)
        return tokens / (1 + self._xp.exp(self._xp.minimum(exponent, 80)))

    def add(self, first: Array, second: Array) -> Array:
        return first + second

    def first(self, tokens: Array, count: int) -> Array:
        return tokens[:, :count]

    def _constant(self, values: np.ndarray) -> Array:
        if id(values) not in self._uploaded:
            self._uploaded[id(values)] = values, self._xp.asarray(values)
        return self._uploaded[id(values)][1]


def runner(network: Network) -> Callable[[np.ndarray], np.ndarray]:
    """A function from patches to the last tokens, both on the host."""
    steps = ArraySteps(cupy())
    return lambda patches: to_host(forward(steps, network, cupy().asarray(patches)))
