"""A search that fits a zoom to each sign, briefs its examiner, and notes signs out of reach."""

from typing import Any

import numpy as np

from fovsim.gaze.events import Candidate, Fixation, Proposal
from fovsim.gaze.memory import Places
from fovsim.gaze.posters.examiner import SignExaminer
from fovsim.gaze.posters.zooming import field_to_fit
from fovsim.gaze.search import Search
from fovsim.gaze.view import ASSUMED_RANGE, View
from fovsim.head import Frame

_LIKELY = 0.7


class SignSearch(Search):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._unreachable = Places(self.head.rig.pivot)

    def visit(self, candidate: Candidate) -> Fixation:
        self._zoom_to_fit(candidate.proposal.outline, candidate.view.left)
        return super().visit(candidate)

    def look_again(self) -> Fixation:
        """A sign that the frame cut may be larger than the wide view made it out to be."""
        last = self.fixation
        outline = last.match.outline if last and last.next_aim is not None else None
        if last and outline is not None and (np.ptp(outline, axis=0) / last.frame.camera.size).max() > 0.9:
            self._zoom_to_fit(outline, last.frame)
        return super().look_again()

    def fixate(self, distance: float = ASSUMED_RANGE, candidate: Candidate | None = None) -> Fixation:
        if isinstance(self.examiner, SignExaminer):
            self.examiner.candidate = candidate
        return super().fixate(distance, candidate)

    def _zoom_to_fit(self, outline: np.ndarray | None, frame: Frame) -> None:
        """The lens moves during the saccade. Without an outline, it takes its usual field."""
        if (rig := self.head.rig).zoom:
            field = rig.camera("tele").fov[0] if outline is None else field_to_fit(rig, outline, frame)
            self.head.zoom_to(field, wait=False)

    def _place(self, proposal: Proposal, view: View, pixel: tuple[float, float]) -> Candidate | None:
        candidate = super()._place(proposal, view, pixel)
        is_likely = proposal.outline is not None and proposal.score > _LIKELY
        if (
            candidate
            and is_likely
            and not (self._can_reach(candidate.point) or candidate.point in self._unreachable)
        ):
            self._unreachable.add(candidate.point, self._radius)
            self.out_of_reach.append(candidate.point)
        return candidate
