"""From pictures to vectors: the mean token of each of three rings round the middle."""

import os
from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

from fovsim.inputs.errors import needs_extra
from fovsim.vision.dinov2 import cuda
from fovsim.vision.dinov2.network import patches
from fovsim.vision.dinov2.weights import load_network

# Tokens and weight. The class token is left out: it sums up the whole scene, not the object in its middle.
_RINGS = (slice(1, 17), 1.0), (slice(17, 53), 1.0), (slice(53, 89), 0.7)


def describe(pictures: np.ndarray, folder: str | None = None, device: str = "cpu") -> np.ndarray:
    """float32 (pictures, 1152) from uint8 (pictures, 168, 168, 3)."""
    return pooled(_runner(folder, device, os.getpid())(patches(pictures)))


def pooled(tokens: np.ndarray) -> np.ndarray:
    means = [(tokens[:, ring].mean(axis=1), weight) for ring, weight in _RINGS]
    return np.hstack([weight * mean / np.linalg.norm(mean, axis=1, keepdims=True) for mean, weight in means])


@lru_cache(maxsize=2)
def _runner(folder: str | None, device: str, process: int) -> Callable[[np.ndarray], np.ndarray]:
    """Each process has its own, since the threads of one do not survive a fork."""
    if device == "cuda":
        return cuda.runner(load_network(folder))
    with needs_extra("learned", "The features 'dinov2'"):
        from fovsim.vision.dinov2 import cpu
    return cpu.runner(load_network(folder), max(cv2.getNumThreads(), 1))  # workers set OpenCV's to one
