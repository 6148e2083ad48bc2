"""The coefficients of the saliency models' linear filters, for any device."""

from functools import lru_cache

import numpy as np

BINOMIAL = np.array([1, 5, 10, 10, 5, 1]) / 32  # an even count keeps each level centred on the one below
GABOR_RADIUS = 4
GABOR_WAVELENGTH = 7.0
GABOR_SIGMA = 7 / 3


@lru_cache(maxsize=256)
def gaussian(size: int, sigma: float) -> np.ndarray:
    """A blur of `sigma` cells as a (size, size) matrix, whose rows sum to one at the borders too."""
    spread = (np.arange(size)[:, None] - np.arange(size)) / sigma
    weights = np.exp(-0.5 * spread**2) * (np.abs(spread) < 6)  # far tails would become slow denormals
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@lru_cache(maxsize=256)
def border_fade(size: int) -> np.ndarray:
    """Factors of 1/3 and 2/3 for the outer two cells, shape (size,)."""
    from_border = np.minimum(np.arange(size), np.arange(size)[::-1])
    return np.minimum((from_border + 1) / 3, 1).astype(np.float32)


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
