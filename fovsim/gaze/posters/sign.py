"""What several looks have shown of one thing on a wall, and where a further one would help."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from fovsim.head import Frame
from fovsim.vision.appearance.evidence import NO_OBJECTION, Evidence
from fovsim.vision.appearance.grids import grown
from fovsim.vision.appearance.template import Template
from fovsim.vision.core.homography import project

_FEW_CELLS = 40  # too little of a large sign for a telephoto frame to be laid on it surely
_MUCH = 0.5
_MARGIN_CELLS = 3.5  # of a frame's width and height, that it does not check


@dataclass(eq=False)
class Sign:
    """The dictionaries have an entry for each sample that it was compared with."""

    corners: np.ndarray
    """(4, 3) in the world, clockwise from the top left."""
    close: dict[int, Evidence] = field(default_factory=dict)
    """Of all the telephoto's frames."""
    checked: dict[int, np.ndarray] = field(default_factory=dict)
    """The cells that lay well inside one of them."""
    judged: dict[int, np.ndarray] = field(default_factory=dict)
    """Those of them where a frame that otherwise agreed showed no difference."""
    wide: dict[int, Evidence] = field(default_factory=dict)
    least_doubt: float = np.inf
    fruitless_looks: int = 0
    is_settled: bool = False
    is_reported: bool = False

    def outline_in(self, frame: Frame) -> np.ndarray:
        return frame.camera.project(self.corners, frame.pose)

    def middle_in(self, frame: Frame) -> np.ndarray:
        """Where its diagonals cross."""
        a, b, c, d = np.column_stack([self.outline_in(frame), np.ones(4)])
        crossing = np.cross(np.cross(a, c), np.cross(b, d))
        return crossing[:2] / crossing[2]

    def overfills(self, frame: Frame) -> bool:
        return bool((np.ptp(self.outline_in(frame), axis=0) > 0.95 * np.array(frame.camera.size)).any())

    def holds(self, point: np.ndarray, eye: np.ndarray) -> bool:
        rays = self.corners - eye
        return bool((np.cross(rays, np.roll(rays, -1, axis=0)) @ (point - eye) > 0).all())

    def pose_in(self, frame: Frame, template: Template) -> np.ndarray:
        """The homography from a sample's pixels to the frame's."""
        corners = (points.astype(np.float32) for points in (template.plate.outline, self.outline_in(frame)))
        return cv2.getPerspectiveTransform(*corners)

    def add(self, sample: int, evidence: Evidence) -> None:
        is_part = evidence.share_of(evidence.in_view) < 0.6
        is_few = is_part and evidence.in_view.sum() < _FEW_CELLS
        if is_few:
            evidence = evidence.objecting()
        elif is_part and evidence.accord < 0.8:  # the colours may be those of something in front
            is_about_colour = evidence.colour and evidence.objection.point is None
            evidence = replace(
                evidence, colour=0.0, objection=NO_OBJECTION if is_about_colour else evidence.objection
            )
        # A difference near the frame's edge cannot be told from something that reaches in over it.
        beyond = (evidence.in_view < 0.5) & (evidence.template.area > 0.5)
        differing = (evidence.differed > 0.5) & evidence.template.has_print
        checked = ~grown(beyond, 1) & ~(grown(differing, 1) & grown(beyond, 3))
        # A frame that shows all of it outweighs glimpses of it from the side.
        is_afresh = sample not in self.close or (not beyond.any() and not self.checked[sample].all())
        self.close[sample] = evidence if is_afresh else self.close[sample].plus(evidence)
        self.checked[sample] = checked | self.checked.get(sample, False)
        # Print is cleared by agreeing or being hidden. On a blank place, a seeming cover may be a mark.
        is_clear = np.where(
            grown(evidence.template.has_print, 1),
            ~grown(differing, 1),
            evidence.agreed + evidence.differed > 0.7,
        )
        judged = checked & is_clear & (evidence.accord > 0.5 and not is_few)
        self.judged[sample] = judged | self.judged.get(sample, False)

    def evidence(self, sample: int) -> Evidence:
        """The wide frame speaks only for what the telephoto has not seen, or could not judge."""
        close, wide = self.close[sample], self.wide.get(sample)
        if wide is None:
            return close
        if place := self._objected_cell(wide):
            stands = not self.judged[sample][place] and (self.is_settled or self.checked[sample][place])
            stands = stands and not (self.is_redrawn(sample) and grown(close.template.has_print, 1)[place])
        else:
            stands = not self.judged[sample].any()
        rest = np.maximum(1 - close.in_view, close.in_view.sum() < _FEW_CELLS)
        cells = {name: getattr(wide, name) * rest for name in ("legible", "agreed", "differed", "clear")}
        rough = replace(wide, **cells, closely_fitting=0, loosely_fitting=0)  # blur hides another font
        return close.plus(rough.objecting(wide.objection if stands else NO_OBJECTION))

    def doubts(self, sample: int) -> np.ndarray:
        """The cells with print that no frame has shown legibly, or that looked otherwise in the wide one."""
        doubts = self.close[sample].template.has_print
        if wide := self.wide.get(sample):
            illegible = cv2.blur((doubts & (wide.legible < 0.5)).astype(np.float32), (3, 3)) > 0.4
            doubts = doubts & (illegible | (wide.agreed < 0.5))
        return (doubts | self._suspects(sample)) & ~self.checked[sample]

    def is_redrawn(self, sample: int) -> bool:
        """Much of its print has been seen, and it fits only loosely, so small differences will not count."""
        close = self.close[sample]
        return not close.is_same_artwork and close.in_view[close.template.has_print].mean() > _MUCH

    def next_aim(self, sample: int, frame: Frame) -> np.ndarray:
        """The pixel to centre on: the sign's middle if it fits, or else a frameful of its doubts."""
        template, size = self.close[sample].template, np.array(frame.camera.size)
        outline = self.outline_in(frame)
        low, high = outline.min(0), outline.max(0)
        if (high - low < size).all():
            return (low + high) / 2
        cells = self.doubts(sample)
        if (suspects := cells & self._suspects(sample)).any():
            cells = suspects
        doubts = project(self.pose_in(frame, template), template.cell_centres(cells))
        reach = np.maximum(size - _MARGIN_CELLS * (high - low) / cells.shape[::-1], 0.2 * size)
        for axis in np.argsort(np.ptp(doubts, axis=0) / reach):
            doubts = doubts[doubts[:, axis] <= doubts[:, axis].min() + reach[axis]]
        slack = np.maximum(high - low - reach, 0) / 2
        return np.clip(
            (doubts.min(0) + doubts.max(0)) / 2, (low + high) / 2 - slack, (low + high) / 2 + slack
        )

    def _suspects(self, sample: int) -> np.ndarray:
        """The cells where some frame hints at a difference."""
        close, wide = self.close[sample], self.wide.get(sample)
        cells = (close.differed > 0.5) & (close.agreed < 0.5) & close.template.has_print
        if wide and wide.objection.strength > 0.5 and (place := self._objected_cell(wide)):
            cells[place] = True
        return cells

    @staticmethod
    def _objected_cell(evidence: Evidence) -> tuple[int, int] | None:
        point = evidence.objection.point
        return None if point is None else evidence.template.cell_at(point)
