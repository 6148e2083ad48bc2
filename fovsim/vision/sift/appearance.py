"""Tells the sample from a look-alike: aligns the image to it, then compares them window by window.

One changed digit leaves a window's correlation above 0.9, so a fixed threshold that bears blur and
noise cannot see it. Here blur and pose are fitted first, and a window is judged against the noise
and against how well the rest of the sign fits.
"""

from typing import NamedTuple

import cv2
import numpy as np

from fovsim.vision.core.homography import corners, design_matrix, is_plausible, jacobian, normaliser, project
from fovsim.vision.sift.features import Level, whole_levels
from fovsim.vision.sift.matching import SearchedImage
from fovsim.vision.sift.window_fit import CELL, WindowFits, fit_windows

TEMPLATE_PIXELS = 50_000  # a window then spans about 32 telephoto pixels of a typical sign
MIN_SIDE = 48
RIM = 4  # template pixels that the wall behind may blur into
TEXTURED = 0.15  # of the contrast of the sample's strong windows
SMOOTHING = 0.75  # px² of blur on both sides, against noise and resampling
SHARP_BLUR, LEGIBLE_BLUR, MAX_BLUR = 2.5, 7.5, 100.0  # px²
STEPS = 6
MIN_WINDOWS = 4
# The share of a window's variance that may go unexplained. The loosest is a correlation of 0.8.
STRICTEST, LOOSEST = 0.03, 0.36
# Likewise as a share of the strongest windows' variance: aliasing and JPEG spill into faint windows.
FAINTEST = (0.001, 0.01)
NOISE_MARGIN = 3.0
ROUNDING_NOISE = 0.3  # grey levels squared
GAIN_RANGE = 3.0


class Comparison(NamedTuple):
    homography: np.ndarray
    errors: np.ndarray
    """(n,): each textured window's error over what is allowed; NaN if out of view or illegible."""
    resemblance: float
    """The share of the textured windows in view that correlate at all well."""


class Template:
    def __init__(self, sample: np.ndarray) -> None:
        self.sample_shape = sample.shape
        scale = min(1, (TEMPLATE_PIXELS / sample.size) ** 0.5)
        scale_x, scale_y = (max(scale, MIN_SIDE / side) for side in sample.shape[::-1])
        level = Level(sample)
        if max(scale_x, scale_y) < 0.5:  # averaging alone would alias fine texture, such as gravel
            level = level.scaled(2 * scale_x, 2 * scale_y)
            level, scale_x, scale_y = level._replace(pixels=_blur(level.pixels, np.ones(2))), 0.5, 0.5
        small, self._to_sample = level.scaled(scale_x, scale_y)
        self._pixels = small.astype(np.float32)
        xs, ys = (_window_starts(side) for side in small.shape[::-1])
        self._origins = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
        self._centres = self._origins + (CELL - 0.5)
        smooth = _blur(self._pixels, np.full(2, SMOOTHING))
        contrast = np.sqrt(np.abs(fit_windows(smooth, smooth, self._origins).moments[:, 0, 0]))
        self._textured = contrast >= TEXTURED * np.percentile(contrast, 95)
        self.windows = project(self._to_sample, self._centres[self._textured])
        self._to_unit = normaliser(small.shape)
        unit = project(self._to_unit, self._centres)
        self._motions = design_matrix(unit, unit) / self._to_unit[0, 0]

    def compare(self, frame: SearchedImage, homography: np.ndarray) -> Comparison:
        """`homography` is right to within a few template pixels."""
        warp = homography @ self._to_sample
        scales = np.linalg.norm(jacobian(warp, self._centres.mean(axis=0, keepdims=True))[0], axis=0)
        levels = whole_levels(frame.shape)
        level = levels[int(np.clip(np.log2(scales.min() * 1.3), 0, len(levels) - 1))]
        box = level.around(project(homography, corners(self.sample_shape)), 16)
        image, to_image = frame.cut(box), box.to_image
        warp = np.linalg.inv(to_image) @ warp
        scales /= to_image[0, 0]
        # Smooth before sampling, so that no pixel's evidence is skipped and nothing aliases.
        image = _blur(image.astype(np.float32), np.full(2, SMOOTHING * max(1, scales.min() ** 2)))
        blur = (SMOOTHING * max(1, scales.min() ** 2) + 1) / scales**2
        blur = np.minimum(blur, MAX_BLUR)
        errors = np.full(len(self._origins), np.nan)
        for step in range(STEPS):
            seen = self._in_view(warp, image.shape)
            textured = self._textured[seen]
            if textured.sum() < MIN_WINDOWS:
                return Comparison(homography, errors[self._textured], 0.0)
            fits = self._fit(image, warp, blur, seen)
            unexplained = fits.residuals / (fits.moments[:, -1, -1] + 0.05)
            similar = textured & (unexplained < LOOSEST) & (fits.coefficients[:, 0] > 0.02)
            if similar.sum() < MIN_WINDOWS or step == STEPS - 1:
                break
            nudge, extra_blur, shift = self._corrections(fits, seen, similar, unexplained)
            settled = shift < 0.25 and (np.abs(extra_blur) < 0.3 + 0.15 * np.abs(blur)).all()
            if settled or not is_plausible(warp @ nudge @ np.linalg.inv(self._to_sample), self.sample_shape):
                break
            warp, blur = warp @ nudge, np.clip(blur + extra_blur, -MAX_BLUR, MAX_BLUR)
        if blur.mean() < LEGIBLE_BLUR:  # or any small print would agree
            errors[seen] = _errors(fits, similar, min(1, SHARP_BLUR / max(blur.mean(), 1e-3)))
        refined = to_image @ warp @ np.linalg.inv(self._to_sample)
        return Comparison(refined, errors[self._textured], similar.sum() / textured.sum())

    def _in_view(self, warp: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        reach = np.abs(jacobian(warp, self._centres)) @ [CELL, CELL] + 2
        centres = project(warp, self._centres)
        inside = (centres > reach) & (centres < np.array(shape[::-1]) - 1 - reach)
        return inside[:, 0] & inside[:, 1]

    def _fit(self, image: np.ndarray, warp: np.ndarray, blur: np.ndarray, seen: np.ndarray) -> WindowFits:
        """`blur` (2,) is the image's variance less the template's; the sharper one is blurred to match."""
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = self._pixels.shape[::-1]
        aligned = cv2.warpPerspective(image, warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        template = _blur(self._pixels, np.maximum(blur, SMOOTHING))
        return fit_windows(template, _blur(aligned, np.maximum(SMOOTHING - blur, 0)), self._origins[seen])

    def _corrections(
        self, fits: WindowFits, seen: np.ndarray, similar: np.ndarray, unexplained: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """A Gauss-Newton step: the homography and blur that best give the windows' own shifts and blurs."""
        terms = fits.coefficients[similar, 1:5] / fits.coefficients[similar, :1]
        moments = fits.moments[similar]
        weights = 1 / ((moments[:, 0, 0] + 1) * (unexplained[similar] + 0.02))
        motions = self._motions[seen][similar]
        weighted = (moments[:, 1:3, 1:3] * weights[:, None, None] @ motions).reshape(-1, 8)
        damping = np.diag([1.0] * 6 + [300.0] * 2)
        normal = weighted.T @ motions.reshape(-1, 8) + damping
        entries = np.linalg.solve(normal, -weighted.T @ terms[:, :2].ravel())
        nudge = np.linalg.solve(
            self._to_unit, (np.eye(3) + np.append(entries, 0).reshape(3, 3)) @ self._to_unit
        )
        curvature = moments[:, [3, 4], [3, 4]] * weights[:, None] + 1e-9
        extra_blur = 2 * (curvature * terms[:, 2:]).sum(axis=0) / curvature.sum(axis=0)
        return nudge, extra_blur, float(np.abs(motions.reshape(-1, 8) @ entries).max())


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
    return residuals / (NOISE_MARGIN * noise + spill + share * signal)


def _quantile(values: np.ndarray, share: float) -> float:
    rank = int(share * len(values))
    return float(np.partition(values, rank)[rank])


def _window_starts(side: int) -> np.ndarray:
    cells, spare = divmod(side - 2 * RIM, CELL)
    return RIM + spare // 2 + CELL * np.arange(cells - 1)


def _blur(image: np.ndarray, variances: np.ndarray) -> np.ndarray:
    if not variances.any():
        return image
    x, y = np.sqrt(variances + 1e-6)
    return cv2.GaussianBlur(image, (2 * int(3 * x + 0.5) + 1, 2 * int(3 * y + 0.5) + 1), x, sigmaY=y)
