"""Object-based attention: the mask of the object at a fixation (Holzbach & Cheng, section III)."""

from collections.abc import Sequence

import cv2
import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource
from fovsim.vision.core.arrays import Array, check_options, resize
from fovsim.vision.core.cuda.runtime import namespace, to_host
from fovsim.vision.core.masked_image import one_frame
from fovsim.vision.segmentation.evidence import object_log_odds

SIDE = 5
REACH = 6
ENTROPY_BINS = 32


def template_distance(lab: np.ndarray, fixation: tuple[int, int]) -> np.ndarray:
    """Equation 9, s = a + b + l/3 + |H₁ − H₂|, for the 5×5 template at every pixel. Low means object.

    l, a and b are root-mean-square differences per channel; H is the entropy of lightness in bits.
    """
    x, y = fixation
    height, width = lab.shape[:2]
    padded = cv2.copyMakeBorder(lab, *[SIDE // 2] * 4, cv2.BORDER_REFLECT)
    squares = np.zeros_like(lab)
    for v, u in np.ndindex(SIDE, SIDE):
        squares += (padded[v : v + height, u : u + width] - padded[y + v, x + u]) ** 2
    entropy = _local_entropy(lab[..., 0])
    return np.sqrt(squares) @ np.array([1 / 3, 1, 1], np.float32) / SIDE + np.abs(entropy - entropy[y, x])


def move_off_edge(lab: np.ndarray, fixation: tuple[int, int]) -> tuple[int, int]:
    """The nearby template that is most even and least like the picture as a whole.

    Saliency peaks on edges, and a reference that straddles one resembles only the outline. This maximises
    ‖template mean − image median‖ − 2√(summed channel variances) − distance moved, within 6 pixels.
    """
    x, y = fixation
    left, top = max(x - REACH - SIDE, 0), max(y - REACH - SIDE, 0)
    near = lab[top : y + REACH + SIDE + 1, left : x + REACH + SIDE + 1]
    near = near - np.median(lab[::5, ::5].reshape(-1, 3), axis=0)
    mean = cv2.blur(near, (SIDE, SIDE))
    variance = (cv2.blur(near**2, (SIDE, SIDE)) - mean**2).sum(axis=2).clip(0)
    rows, columns = np.indices(variance.shape)
    moved = np.hypot(columns + left - x, rows + top - y)
    merit = np.linalg.norm(mean, axis=2) - 2 * np.sqrt(variance) - moved
    row, column = np.unravel_index(np.where(moved <= REACH, merit, -np.inf).argmax(), merit.shape)
    return left + int(column), top + int(row)


def _local_entropy(lightness: np.ndarray) -> np.ndarray:
    levels = np.minimum(lightness * (ENTROPY_BINS / 100), ENTROPY_BINS - 1).astype(np.uint8)
    shares = np.arange(256).clip(1, SIDE**2) / SIDE**2
    bits_of_count = np.where(np.arange(256) > 0, -shares * np.log2(shares), 0).astype(np.float32)
    entropy = np.zeros_like(lightness)
    for level in np.unique(levels):
        present = (levels == level).view(np.uint8)
        counts = cv2.boxFilter(present, -1, (SIDE, SIDE), normalize=False, borderType=cv2.BORDER_REFLECT)
        entropy += cv2.LUT(counts, bits_of_count)
    return entropy


WORKING_PIXELS = 160 * 120
SMALLEST_SHARE = 0.002
LARGEST_SHARE = {"paper": 0.6, "robust": 0.95}
LARGEST_TEMPLATE_DISTANCE = 30
FAINTEST_OUTLINE = 4


def segment(
    image: ImageSource | Array, point: Sequence[float], profile: str = "robust", device: str = "cpu"
) -> Array:
    """The object at `point` = (x, y) as a bool mask of the image's height and width.

    The mask is one region without holes. It is empty where there is no object: when the region covers
    under 0.2% of the picture, or over 95% (`paper`: 60%), or, under `robust`, has no visible outline.

    `paper` blurs and closes the picture, compares the 5×5 template at every pixel with the one at the point,
    and thresholds. `robust` moves that reference off edges, and weighs likeness to it, edges crossed from it,
    distance from it, and how well a pixel is walled off from the picture's border. It then learns the
    object's and the background's colours in three rounds.

    It is found on the host on either device, in a copy of about 160×120 pixels, by sweeps and fills that
    are serial. With `device="cuda"` the image may be a CuPy array, which is reduced on the GPU, and then the
    mask is one too.
    """
    check_options(profile, device)
    pixels = one_frame(image, device)
    height, width = pixels.shape[:2]
    x, y = _checked_point(point, width, height)
    scale = (WORKING_PIXELS / (width * height)) ** 0.5
    columns, rows = (int(np.clip(round(side * scale), 16, 1200)) for side in (width, height))
    fixation = int((x + 0.5) * columns / width), int((y + 0.5) * rows / height)
    find_region = _threshold_templates if profile == "paper" else _weigh_evidence
    region = find_region(to_host(resize(pixels, (columns, rows))), fixation)
    xp = namespace(pixels)
    if not SMALLEST_SHARE <= np.count_nonzero(region) / region.size <= LARGEST_SHARE[profile]:
        return xp.zeros((height, width), bool)
    return xp.asarray(cv2.resize(region, (width, height), interpolation=cv2.INTER_LINEAR) > 127)


def _threshold_templates(small: np.ndarray, fixation: tuple[int, int]) -> np.ndarray:
    closed = cv2.morphologyEx(cv2.GaussianBlur(small, (0, 0), 1), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    distance = template_distance(to_lab(closed), fixation)
    otsu, _ = cv2.threshold(cv2.convertScaleAbs(distance), 0, 255, cv2.THRESH_OTSU)
    region = _filled_region(distance <= min(otsu + 0.5, LARGEST_TEMPLATE_DISTANCE), fixation, connectivity=8)
    return cv2.dilate(region, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5)))


def _weigh_evidence(small: np.ndarray, fixation: tuple[int, int]) -> np.ndarray:
    lab = to_lab(small)
    reference = move_off_edge(lab, fixation)
    region = _filled_region(object_log_odds(lab, reference) > 0, reference, connectivity=4)
    return region if _outline_contrast(lab, region) >= FAINTEST_OUTLINE else np.zeros_like(region)


def _outline_contrast(lab: np.ndarray, region: np.ndarray) -> float:
    """The mean colour range within two pixels of the outline. On a blank wall it is only the noise."""
    square = np.ones((3, 3), np.uint8)
    ranges = cv2.morphologyEx(cv2.blur(lab, (3, 3)), cv2.MORPH_GRADIENT, square)
    return float(np.linalg.norm(cv2.mean(ranges, cv2.morphologyEx(region, cv2.MORPH_GRADIENT, square))))


def to_lab(pixels: np.ndarray) -> np.ndarray:
    """CIE Lab with L in 0–100 and with 128 added to a and b."""
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab).astype(np.float32)
    lab[..., 0] *= 100 / 255
    return lab


def _filled_region(chosen: np.ndarray, seed: tuple[int, int], connectivity: int) -> np.ndarray:
    """255 inside the outline of the chosen pixels that connect to `seed`, else 0."""
    region = chosen.astype(np.uint8)
    if chosen[seed[1], seed[0]]:
        cv2.floodFill(region, None, seed, 255, flags=connectivity)
    region[region == 1] = 0
    outlines, _ = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(region, outlines, -1, 255, cv2.FILLED)


def _checked_point(point: Sequence[float], width: int, height: int) -> tuple[float, float]:
    try:
        x, y = map(float, np.asarray(point, float))
    except (TypeError, ValueError):
        raise InputError(f"A point is two numbers (x, y), not {point!r}.") from None
    if not (-0.5 <= x < width and -0.5 <= y < height):
        raise InputError(
            f"The point ({x:g}, {y:g}) is outside the {width}×{height} image. "
            "Count x from the left and y from the top, both from 0."
        )
    return min(x, width - 1), min(y, height - 1)
