"""One image laid over the sample, from a rough pose to the evidence."""

from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from fovsim.vision.appearance.evidence import Evidence
from fovsim.vision.appearance.template import Template
from fovsim.vision.appearance.weighing import weigh

_SMALL_PART = 0.2


class Comparison:
    def __init__(self, template: Template, image: np.ndarray, homography: np.ndarray) -> None:
        """`image` is uint8 RGB. `homography` takes the sample's pixels to its own, and is refined."""
        self.template, self.homography = template, homography
        self.errors = np.full(len(template.window_centres), np.nan)
        """Each textured window's error over what is allowed; NaN if it is out of view or illegible."""
        self.resemblance = 0.0
        """The share of the textured windows in view that correlate at all well."""
        self._aligned = aligned = template.aligner.align(image, homography @ template.to_sample)
        if aligned:
            grey = cv2.cvtColor(aligned.pixels, cv2.COLOR_RGB2GRAY)
            self.errors, self.resemblance, self._blur = template.windows.compare(
                grey, aligned.in_view, aligned.blur
            )
            self.homography = aligned.homography @ np.linalg.inv(template.to_sample)

    def closer(self, image: np.ndarray) -> Evidence:
        """The evidence, and if the image shows only a small part, what a finer comparison says of a copy."""
        evidence = self.evidence
        if not 9 < np.count_nonzero(evidence.in_view > 0.5) < _SMALL_PART * evidence.in_view.size:
            return evidence
        fine = Comparison(self.template.part(evidence.in_view > 0.5), image, self.homography).evidence
        return replace(
            evidence,
            strict_objection=fine.strict_objection,
            closely_fitting=fine.closely_fitting,
            loosely_fitting=fine.loosely_fitting,
        )

    @cached_property
    def evidence(self) -> Evidence:
        if self._aligned is None:
            return Evidence.none(self.template)
        return weigh(self.template, self._aligned.pixels, self._aligned.in_view, self._blur)
