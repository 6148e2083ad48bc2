"""The coefficients of the saliency models' linear filters, for any device.

A change of size or a blur along one axis is an (outputs, inputs) matrix. Borders are folded into it, so
the kernels that apply it have no special cases.
"""

from functools import lru_cache

import numpy as np

BINOMIAL = np.array([1, 5, 10, 10, 5, 1]) / 32  # an even count keeps each level centred on the one below
GABOR_RADIUS = 4
GABOR_WAVELENGTH = 7.0
GABOR_SIGMA = 7 / 3


def level_size(size: int, level: int) -> int:
    return -(-size // 2**level)


@lru_cache(maxsize=256)
def reduction(size: int, levels: int) -> np.ndarray:
    """Goes `levels` up a pyramid, halving and rounding up. Cell i lands on input 2ᵏ(i+0.5)−0.5."""
    if levels == 0:
        return np.eye(size, dtype=np.float32)
    mirrored = np.pad(np.eye(size), ((2, 3), (0, 0)), mode="symmetric")
    half = level_size(size, 1)
    halving = sum(weight * mirrored[tap::2][:half] for tap, weight in enumerate(BINOMIAL))
    return (reduction(half, levels - 1) @ halving).astype(np.float32)


@lru_cache(maxsize=256)
def expansion(size: int, levels: int) -> np.ndarray:
    """Linear interpolation to `size` cells from the pyramid level that lies `levels` above them."""
    coarse = level_size(size, levels)
    position = np.clip((np.arange(size) + 0.5) / 2**levels - 0.5, 0, coarse - 1)
    return np.maximum(0, 1 - np.abs(position[:, None] - np.arange(coarse))).astype(np.float32)


@lru_cache(maxsize=256)
def gaussian(size: int, sigma: float) -> np.ndarray:
    """A blur of `sigma` cells whose weights sum to one at the borders too."""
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
