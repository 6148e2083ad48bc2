"""What a place's colour says about its being the sign.

A colour is a point of the chroma plane, which brightness leaves alone. Another white balance shifts it a
little; haze, dimness and another camera make it paler or deeper, but keep its hue.
"""

import math

import cv2
import numpy as np

_DARK = 30.0  # added to r+g+b, so that noise in shadows is not colour
_OPPONENTS = np.array([[1, -1, 0], [-1, -1, 2]]) / np.sqrt([[2], [6]])
_REACH, _BINS = 0.8, 40  # of the chroma plane
_BALANCE, _HUE_TOLERANCE = 0.03, 0.12  # deviations: of any colour, and per unit of chroma
_PALEST, _DEEPEST = 0.5, 1.4
_RAREST = 0.05  # the least density that a scene is taken to have anywhere
_VIVID, _LEAST_VIVID_SHARE = 0.09, 0.15
_HUES = 18
_CLEAR_STEP, _CLEAR_CHROMA = 0.5, 0.12  # between a sign and its wall; the first is a channel's log ratio


def chroma(rgb: np.ndarray) -> np.ndarray:
    """(..., 3) to (..., 2)."""
    flat = rgb.reshape(-1, 3)
    return (flat @ _OPPONENTS.T / (flat @ np.ones((3, 1)) + _DARK)).reshape(*rgb.shape[:-1], 2)


class SceneColours:
    """How common each colour is in one picture, and where a hue is strong."""

    def __init__(self, image: np.ndarray) -> None:
        self._image = image
        bins = _bins(chroma(image[2::5, 2::5].reshape(-1, 3).astype(float)))
        counts = np.bincount(bins, minlength=_BINS**2).reshape(_BINS, _BINS)
        density = counts / max(len(bins), 1) * (_BINS / 2 / _REACH) ** 2
        self._log_density = np.log(cv2.GaussianBlur(density, (0, 0), 0.8) + _RAREST).ravel()

    def log_density(self, colours: np.ndarray) -> np.ndarray:
        return self._log_density[_bins(colours)]

    def strength(self, hue: float) -> np.ndarray:
        """uint8, 255 times the chroma in this direction, less that across it."""
        along, across = (
            np.array([[math.cos(hue), math.sin(hue)], [-math.sin(hue), math.cos(hue)]]) @ _OPPONENTS
        )
        rows = np.array([[*(along + across), 0], [*(along - across), 0], [0.25, 0.25, 0.25, _DARK / 4]])
        first, second, total = cv2.split(cv2.transform(self._image, rows))
        return cv2.divide(cv2.min(first, second), total, scale=255 / 4)


class SignColour:
    def __init__(self, picture: np.ndarray, inside: np.ndarray) -> None:
        """From the plate's RGB picture, and a mask of it."""
        margin = len(picture) // 10
        middle = (slice(margin, -margin, 4),) * 2
        pixels = picture[middle][inside[middle] > 0].astype(float)
        self.known = bool(np.ptp(pixels, axis=1).max() > 3)
        """False for a grey picture, whose sign may have any colour."""
        self.mean = chroma(pixels.mean(0))
        self.hue: float | None = None
        """That of its ground or main ink, if it is vivid. Rounded, so that like signs share the work."""
        colours = chroma(pixels) @ [1, 1j]
        hues = np.exp(1j * math.tau * np.arange(_HUES) / _HUES)
        turned = colours / hues[:, None]
        strengths = turned.real - np.abs(turned.imag)
        vivid = strengths > _VIVID
        best = int((strengths * vivid).sum(1).argmax())
        if vivid[best].mean() > _LEAST_VIVID_SHARE:
            self.hue = math.tau * best / _HUES


def colour_evidence(seen: np.ndarray, expected: np.ndarray, scene: SceneColours) -> np.ndarray:
    """The log of how much likelier each of (n, 2) colours is on its sign than anywhere in the scene."""
    depth = np.hypot(*expected.T) + 1e-9
    factor = (np.einsum("ij,ij->i", seen, expected) / depth**2).clip(_PALEST, _DEEPEST)
    deviation = _BALANCE + _HUE_TOLERANCE * depth * factor
    squared = np.square(np.hypot(*(seen - factor[:, None] * expected).T) / deviation)
    area = math.tau * deviation**2 + 2.5 * deviation * depth * (_DEEPEST - _PALEST)
    return -4 * np.log1p(squared / 6) - np.log(area) - scene.log_density(seen)  # Student's t: light surprises


def apartness(inside: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """From 0 to 1, how far (n, 1, 3) RGB colours are from the likest of their (n, 4, 3) surroundings."""
    steps = np.abs(np.log((sides + _DARK) / (inside + _DARK))).T.copy()  # short last axes reduce slowly
    tints = np.hypot(*(chroma(sides) - chroma(inside)).T.copy())
    return ((steps.max(0).min(0) / _CLEAR_STEP).clip(max=1) + (tints.min(0) / _CLEAR_CHROMA).clip(max=1)) / 2


def _bins(colours: np.ndarray) -> np.ndarray:
    return ((colours + _REACH) * (_BINS / 2 / _REACH)).astype(int).clip(0, _BINS - 1) @ [_BINS, 1]
