"""The tuned layers' input: pooled colour, edges and spots, relative to the picture's own exposure."""

import cv2
import numpy as np

from fovsim.vision.core.masked_image import opponent_channels

SIDE, CELLS = 96, 24
CHANNELS = 13
_BRIGHTNESS, _COLOURS, _SLANTS, _ENERGIES = 0, slice(1, 3), slice(5, 7), slice(7, 13)
_NO_ENERGY = -0.8
_BRIGHT_CELL = int(0.95 * CELLS**2)


def input_maps(rgb: np.ndarray) -> np.ndarray:
    """float32 (CELLS, CELLS, CHANNELS), each of about unit spread, from a picture in [0, 1]."""
    rgb = cv2.resize(rgb, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    small = _pooled(rgb)
    white = np.partition(small.max(axis=2).ravel(), _BRIGHT_CELL)[_BRIGHT_CELL] + np.float32(0.05)
    intensity, *colours = opponent_channels(small / white)
    fine = cv2.log(cv2.transform(rgb, np.array([[*[1 / (3 * white)] * 3, 0.1]], np.float32)))
    scales = _edges(fine), _edges(_pooled(fine, SIDE // 2))
    uprights, slants = [upright for upright, _, _ in scales], [slant for _, slant, _ in scales]
    tints = [5.7 * (colour - 0.5) for colour in colours]
    roots = [3 * np.sqrt(energy) + _NO_ENERGY for _, _, energies in scales for energy in energies]
    return np.stack([2 * np.sqrt(intensity) - 1.4, *tints, *uprights, *slants, *roots], axis=-1)


def mirrored(maps: np.ndarray) -> np.ndarray:
    """Those of the pictures' mirror images, for a batch."""
    flipped = maps[:, :, ::-1].copy()
    flipped[..., _SLANTS] *= -1
    return flipped


def in_other_light(maps: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A batch, each with another white balance, saturation, brightness and contrast."""
    count = len(maps)
    mixing, shift = np.tile(np.eye(CHANNELS, dtype=np.float32), (count, 1, 1)), np.zeros((count, 1, CHANNELS))
    mixing[:, _COLOURS, _COLOURS] *= rng.lognormal(0, 0.15, (count, 1, 1))
    mixing[:, _COLOURS, _COLOURS] += rng.normal(0, 0.08, (count, 2, 2))
    shift[..., _COLOURS] = rng.normal(0, 0.08, (count, 1, 2))
    shift[..., _BRIGHTNESS] = rng.normal(0, 0.1, (count, 1))
    contrast = rng.lognormal(0, 0.1, (count, 1, 1))
    mixing[:, _ENERGIES, _ENERGIES] *= contrast
    shift[..., _ENERGIES] = _NO_ENERGY * (1 - contrast)
    return (maps.reshape(count, -1, CHANNELS) @ mixing + shift.astype(np.float32)).reshape(maps.shape)


def _edges(shade: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """How far upright edges outweigh level ones, and one diagonal the other; then edges, dips and peaks."""
    across, down = (cv2.Sobel(shade, -1, *order, scale=0.25) for order in ((1, 0), (0, 1)))
    turned = (across + down) * 0.707, (across - down) * 0.707
    upright, level, rising, falling = (_pooled(np.abs(slope)) for slope in (across, down, *turned))
    edges, bend = (upright + level + rising + falling) / 4, cv2.Laplacian(shade, -1, ksize=3, scale=0.25)
    spots, gain = [_pooled(np.maximum(each, 0)) for each in (bend, -bend)], 0.7 / (edges + 0.05)
    return (upright - level) * gain, (rising - falling) * gain, [edges, *spots]


def _pooled(values: np.ndarray, side: int = CELLS) -> np.ndarray:
    while len(values) > side:  # OpenCV halves far sooner than it quarters
        values = cv2.resize(values, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return values
