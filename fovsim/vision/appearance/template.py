"""The sample, prepared once for every comparison."""

from functools import cached_property

import cv2
import numpy as np

from fovsim.vision.appearance.alignment import Aligner
from fovsim.vision.appearance.colours import is_grey
from fovsim.vision.appearance.edges import sample_edges
from fovsim.vision.appearance.grids import CELL, halved, ramp, smoothed, to_cells
from fovsim.vision.appearance.plate import Plate
from fovsim.vision.appearance.windows import SMOOTHING, Windows, blurred
from fovsim.vision.core.homography import project

TEMPLATE_PIXELS = 50_000  # print a twentieth of a sign's width high is then just legible
_MIN_SIDE = 48
_MAX_ENLARGEMENT = 1.25
_RIM = 3  # pixels that the wall behind may blur into
_FRAME_BAND = 0.18  # of the shorter side
_BLUR_STEP = 1.25
_KEPT_BLURS = 8
_MOST_ZOOM = 2


class BlurredSample:
    """The sample as an image with a certain blur would show it."""

    def __init__(self, template: "Template", variances: np.ndarray) -> None:
        rgb = blurred(template.rgb, variances)
        self.colours = halved(rgb)
        self.edges = sample_edges(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), template.near_sides, template.inside)
        # A lone edge keeps this under blur. Small print loses it, as its edges cancel.
        energy = np.square(self.edges.edges.strength * self.edges.unit) * template.inside
        self.detail = smoothed(to_cells(halved(energy)), 0.8) * float(np.sqrt(variances.mean() + 0.5))


class WindowedSample:
    """The sign from the front, and its textured windows: all that it takes to say where a match lies."""

    def __init__(self, sample: np.ndarray, plate: Plate, most_scale: float = _MAX_ENLARGEMENT) -> None:
        """From the RGB sample, of which only the plate counts."""
        self.sample_shape, self.plate = sample.shape[:2], plate
        scale = min(most_scale, (TEMPLATE_PIXELS / self.plate.size.prod()) ** 0.5)
        width, height = (
            max(_MIN_SIDE, CELL * round(side * scale / CELL)) for side in self.plate.size.tolist()
        )
        self.rgb = self.plate.picture(sample, (width, height)).astype(np.float32)
        self.to_sample = self.plate.pixels_to_sample((width, height))
        border = (self.plate.border * (width, height)).astype(np.int32)
        self._mask = cv2.fillConvexPoly(np.zeros((height, width), np.uint8), border, 1)
        self._grey = cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)
        self.windows = Windows(self._grey, self._mask > 0)
        self.window_centres = project(self.to_sample, self.windows.centres)
        """In the sample's pixels."""


class Template(WindowedSample):
    def __init__(self, sample: np.ndarray, plate: Plate, most_scale: float = _MAX_ENLARGEMENT) -> None:
        super().__init__(sample, plate, most_scale)
        self._sample, self.is_grey = sample, is_grey(self.rgb)
        mask, (height, width) = self._mask, self._mask.shape
        depth = cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
        self.inside, self.rim = depth > _RIM, halved(depth) <= _RIM + 3
        # The outermost edge may be another thing's, and would drag the print beside it.
        self.aligner = Aligner(self._grey, mask * (0.08 + 0.92 * ramp(depth, 8, 16)))
        y, x = np.indices((height, width))
        from_sides = np.array([np.minimum(x, width - 1 - x), np.minimum(y, height - 1 - y)])
        self.near_sides = from_sides < _FRAME_BAND * min(width, height)
        self._blurs: dict[tuple[int, int], BlurredSample] = {}
        self.sharp = self.blurred(np.zeros(2))
        self.weight = np.sqrt(self.sharp.edges.weight) * (self.sharp.edges.weight > 0.01) + 1e-9
        """How much each cell says about which sign this is."""
        rows, columns = (np.sin(np.pi * (np.arange(count) + 0.5) / count) for count in self.weight.shape)
        self.central_weight = self.weight * np.outer(rows, columns)
        """The same, less towards the sides, where a sample may hold wall and a packet may carry an offer."""
        in_corner = halved((self.near_sides[0] & self.near_sides[1]).astype(np.float32))
        self.has_print = to_cells(self.sharp.edges.ink * (1 - 0.6 * in_corner)) > 0.12
        """The cells that must be seen. In a corner it takes more, since frames bend there."""
        across, down = self.sharp.edges.edges[:2]
        xx, xy, yy = (
            smoothed(to_cells(halved(term)), 0.5) for term in (across * across, across * down, down * down)
        )
        self.is_intricate = self.has_print & (xx * yy - xy * xy > 0.06 * (xx + yy) ** 2)
        """Those with curves or corners. A straight edge fits closely in any font."""
        self.area = to_cells(halved(self.inside.astype(np.float32)))
        """The share of each cell that is sign."""

    def blurred(self, blur: np.ndarray) -> BlurredSample:
        """With about this extra variance along each axis. Frames of one search have few different blurs."""
        steps = np.rint(np.log1p(np.maximum(blur, 0) / SMOOTHING) / np.log(_BLUR_STEP))
        key = int(steps[0]), int(steps[1])
        found = self._blurs.pop(key, None) or BlurredSample(self, SMOOTHING * _BLUR_STEP**steps)
        self._blurs = dict([*self._blurs.items(), (key, found)][-_KEPT_BLURS:])
        return found

    def part(self, cells: np.ndarray) -> "Template":
        """Of the box round a mask of cells, and so at a finer scale."""
        shares = cv2.boundingRect(cells.astype(np.uint8)) / np.tile(cells.shape[::-1], 2)
        scale = min(_MAX_ENLARGEMENT, _MOST_ZOOM * len(self._grey) / self.plate.size[1])
        part = Template(self._sample, self.plate.box(*shares), scale)
        part.pictorial = self.pictorial
        return part

    def cell_centres(self, cells: np.ndarray) -> np.ndarray:
        """(n, 2) in the sample's pixels, of a mask of cells."""
        return project(self.to_sample, CELL * (np.argwhere(cells)[:, ::-1] + 0.5) - 0.5)

    def cell_at(self, point: np.ndarray) -> tuple[int, int]:
        """The row and column under a pixel of the sample."""
        x, y = project(np.linalg.inv(self.to_sample), point[None])[0] // CELL
        return int(y), int(x)

    @cached_property
    def pictorial(self) -> float:
        """0 for a sign in a few flat colours, and 1 for a picture or a packet, with its many tones."""
        height, width = self._grey.shape
        middle = np.s_[height // 5 : -(height // 5), width // 5 : -(width // 5)]
        strength, rgb = self.sharp.edges.edges.strength[middle], self.rgb[middle]
        steps = cv2.morphologyEx(smoothed(self._grey, 0.7), cv2.MORPH_GRADIENT, np.ones((7, 7), np.uint8))
        steps, flat = steps[middle][strength > 0.12], rgb[strength < 0.3][::5].copy()
        if min(len(steps), len(flat)) < 20:
            return 0.0
        half_tones = (steps < 0.55 * np.percentile(steps, 90)).mean()
        inks = (np.argsort(np.argsort(flat.sum(axis=1))) * 4 // len(flat)).astype(np.int32)[:, None]
        rounds = cv2.TERM_CRITERIA_MAX_ITER, 15, 0
        scatter = cv2.kmeans(flat, 4, inks, rounds, 1, cv2.KMEANS_USE_INITIAL_LABELS)[0] / len(flat)
        return float(ramp(np.sqrt(scatter / (rgb.var(axis=(0, 1)).sum() + 1)) + 0.3 * half_tones, 0.26, 0.35))
