"""The coefficients of the saliency models' filters, for any device."""

import math
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any

import numpy as np

from fovsim.vision.core.cuda.runtime import cupy, on_device, per_device

BINOMIAL = np.array([1, 5, 10, 10, 5, 1]) / 32  # an even count keeps each level centred on the one below
GABOR_RADIUS = 4
GABOR_WAVELENGTH = 7.0
GABOR_SIGMA = 7 / 3
DARK = 25.5  # hue is mostly noise below a tenth of white
FLAT, MIN_PEAK = 1e-4, 0.1  # Itti's N ignores a map with less range, and a peak with less of that range


def table(beside: Any, make: Callable[..., np.ndarray], *arguments: Hashable) -> Any:
    """`make(*arguments)`, made once and kept on the host or the GPU, wherever the array `beside` is."""
    return (_on_gpu if on_device(beside) else _on_host)(make, *arguments)


@lru_cache(maxsize=256)
def _on_host(make: Callable[..., np.ndarray], *arguments: Hashable) -> np.ndarray:
    return make(*arguments)


@per_device
def _on_gpu(make: Callable[..., np.ndarray], *arguments: Hashable) -> Any:
    return cupy().asarray(np.ascontiguousarray(make(*arguments)))


def gaussian_reach(sigma: float) -> int:
    """The farthest cell that a blur reads. Longer tails would become slow denormals."""
    return math.ceil(6 * sigma) - 1


@lru_cache(maxsize=256)
def gaussian(size: int, sigma: float) -> np.ndarray:
    """A blur of `sigma` cells as a (size, size) matrix, whose rows sum to one at the borders too."""
    distance = np.abs(np.arange(size)[:, None] - np.arange(size))
    weights = np.exp(-0.5 * (distance / sigma) ** 2) * (distance <= gaussian_reach(sigma))
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def border_fade(height: int, width: int) -> np.ndarray:
    """Factors of 1/3 and 2/3 for the outer two cells each way, shape (height, width)."""
    rows, columns = (np.minimum(np.arange(n), np.arange(n)[::-1]).clip(max=2) + 1 for n in (height, width))
    return np.outer(rows / 3, columns / 3).astype(np.float32)


def gabor_factors() -> tuple[np.ndarray, np.ndarray]:
    """The 9×9 Gabor pairs at 0°, 45°, 90° and 135°, as products of one-dimensional taps.

    An isotropic envelope times exp(i(kx·x + ky·y)) separates exactly. Returns
    - taps (5, 9): the envelope, then its cosine and sine along an axis, then along a diagonal;
    - gains (2, 3): for axial and diagonal kernels, the cosine kernel's mean, which a box filter
      removes, and the factors that give the cosine and the sine kernel unit norm.
    """
    offsets = np.arange(-GABOR_RADIUS, GABOR_RADIUS + 1)
    envelope = np.exp(-0.5 * (offsets / GABOR_SIGMA) ** 2)
    phase = 2j * np.pi * offsets / GABOR_WAVELENGTH
    axial, diagonal = envelope * np.exp(phase), envelope * np.exp(phase / np.sqrt(2))
    gains = [
        (kernel.real.mean(), 1 / (kernel.real.std() * len(offsets)), 1 / np.linalg.norm(kernel.imag))
        for kernel in (np.outer(envelope, axial), np.outer(diagonal, diagonal))
    ]
    taps = (envelope, axial.real, axial.imag, diagonal.real, diagonal.imag)
    return np.array(taps, np.float32), np.array(gains, np.float32)
