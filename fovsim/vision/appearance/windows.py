"""Compares the aligned image with the sample window by window, strictly, and fits its blur on the way.

One changed digit leaves a window's correlation above 0.9, so a fixed threshold that bears blur and noise
cannot see it. Here a window is judged against the noise and against how well the rest of the sign fits.
"""

from typing import NamedTuple

import cv2
import numpy as np

from fovsim.vision.appearance.grids import CELL
from fovsim.vision.appearance.window_fit import WindowFits, fit_windows

RIM = 4  # template pixels that the wall behind may blur into
TEXTURED = 0.15  # of the contrast of the sample's strong windows
SMOOTHING = 0.75  # px² of blur on both sides, against noise and resampling
SHARP_BLUR, LEGIBLE_BLUR, MAX_BLUR = 2.5, 7.5, 100.0  # px²
STEPS = 3
MIN_WINDOWS = 4
# The share of a window's variance that may go unexplained. The loosest is a correlation of 0.8.
STRICTEST, LOOSEST = 0.03, 0.36
# Likewise as a share of the strongest windows' variance: aliasing and JPEG spill into faint windows.
FAINTEST = (0.001, 0.01)
NOISE_MARGIN = 3.0
ROUNDING_NOISE = 0.3  # grey levels squared
GAIN_RANGE = 3.0


class WindowErrors(NamedTuple):
    errors: np.ndarray
    """(n,): each textured window's error over what is allowed; NaN if out of view or illegible."""
    resemblance: float
    """The share of the textured windows in view that correlate at all well."""
    blur: np.ndarray
    """(2,): the image's variance less the template's. `equally_blurred` takes it."""


class Windows:
    def __init__(self, grey: np.ndarray, inside: np.ndarray) -> None:
        self._grey = grey
        xs, ys = (np.arange(RIM, side - RIM - 2 * CELL + 1, CELL) for side in grey.shape[::-1])
        origins = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
        self._origins = origins[_covered(inside, origins)]
        smooth = blurred(grey, np.full(2, SMOOTHING))
        contrast = np.sqrt(np.abs(fit_windows(smooth, smooth, self._origins).moments[:, 0, 0]))
        self._textured = contrast >= TEXTURED * np.percentile(contrast, 95)
        self.centres = self._origins[self._textured] + (CELL - 0.5)

    def compare(self, aligned: np.ndarray, in_view: np.ndarray, blur: np.ndarray) -> WindowErrors:
        """`blur` is a first guess."""
        errors, seen = np.full(len(self._origins), np.nan), _covered(in_view, self._origins)
        textured, blur = self._textured[seen], np.minimum(blur, MAX_BLUR)
        if textured.sum() < MIN_WINDOWS:
            return WindowErrors(errors[self._textured], 0.0, blur)
        for step in range(STEPS):
            fits = fit_windows(*equally_blurred(self._grey, aligned, blur), self._origins[seen])
            unexplained = fits.residuals / (fits.moments[:, -1, -1] + 0.05)
            similar = textured & (unexplained < LOOSEST) & (fits.coefficients[:, 0] > 0.02)
            if similar.sum() < MIN_WINDOWS:
                break
            extra = _extra_blur(fits, similar, unexplained)
            settled = (np.abs(extra) < 0.6 + 0.2 * np.abs(blur)).all()
            blur = np.clip(blur + extra, -MAX_BLUR, MAX_BLUR)
            if settled or step == STEPS - 1:
                break
        if blur.mean() < LEGIBLE_BLUR:  # or any small print would agree
            errors[seen] = _errors(fits, similar, min(1, SHARP_BLUR / max(blur.mean(), 1e-3)))
        return WindowErrors(errors[self._textured], similar.sum() / textured.sum(), blur)


def equally_blurred(
    template: np.ndarray, image: np.ndarray, blur: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`blur` (2,) is the image's variance less the template's; the sharper one is blurred to match."""
    return (
        blurred(template, np.maximum(blur, 0) + SMOOTHING),
        blurred(image, np.maximum(-blur, 0) + SMOOTHING),
    )


def blurred(image: np.ndarray, variances: np.ndarray) -> np.ndarray:
    x, y = np.sqrt(variances + 1e-6)
    return cv2.GaussianBlur(image, (2 * int(3 * x + 0.5) + 1, 2 * int(3 * y + 0.5) + 1), x, sigmaY=y)


def _covered(mask: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """Which windows lie whole in a convex mask."""
    (left, top), (right, bottom) = (origins - 2).T, (origins + 2 * CELL + 1).T
    return mask[top, left] & mask[top, right] & mask[bottom, left] & mask[bottom, right]


def _extra_blur(fits: WindowFits, similar: np.ndarray, unexplained: np.ndarray) -> np.ndarray:
    coefficients, moments = fits.coefficients[similar], fits.moments[similar]
    weights = 1 / ((moments[:, 0, 0] + 1) * (unexplained[similar] + 0.02))
    curvature = moments[:, [3, 4], [3, 4]] * weights[:, None] + 1e-9
    return 2 * (curvature * coefficients[:, 3:5] / coefficients[:, :1]).sum(axis=0) / curvature.sum(axis=0)


def _errors(fits: WindowFits, similar: np.ndarray, sharpness: float) -> np.ndarray:
    """Unexplained variance, over what the noise and the misfit of the `similar` windows allow.

    Blur dims a real difference and leaves no aliasing, so the allowance shrinks with `sharpness`.
    """
    if similar.sum() < MIN_WINDOWS:
        return np.full(len(similar), np.inf)
    gains, variances = fits.coefficients[:, 0], fits.moments[:, 0, 0]
    gain = _quantile(gains[similar], 0.5)
    held = np.clip(gains, gain / GAIN_RANGE, gain * GAIN_RANGE)
    residuals = fits.residuals + (gains - held) ** 2 * variances  # or a blank patch would fit, with no gain
    signal = held**2 * variances + 0.05
    noise = min(_quantile(fits.residuals, 0.25), _quantile(fits.residuals[similar], 0.5)) + ROUNDING_NOISE
    usual = _quantile(np.maximum(residuals - noise, 0)[similar] / signal[similar], 0.75)
    spill = np.clip(2 * usual, FAINTEST[0] * sharpness, FAINTEST[1]) * _quantile(signal[similar], 0.95)
    share = np.clip(5 * usual, STRICTEST * sharpness, LOOSEST)
    is_blank = gains < gain / GAIN_RANGE / 2
    return np.maximum(residuals / (NOISE_MARGIN * noise + spill + share * signal), 2.0 * is_blank)


def _quantile(values: np.ndarray, share: float) -> float:
    rank = int(share * len(values))
    return float(np.partition(values, rank)[rank])
