"""A search whose fixations last until the caller answers or looks elsewhere."""

from dataclasses import replace
from typing import Any

import numpy as np

from fovsim.gaze.attention.objects import PEAKS
from fovsim.gaze.events import Candidate, Fixation, Proposal
from fovsim.gaze.memory import Places
from fovsim.gaze.objects.events import NamedDetection, Naming
from fovsim.gaze.objects.examiner import NamingExaminer
from fovsim.gaze.objects.outline import is_seen_better
from fovsim.gaze.search import Search
from fovsim.gaze.view import ASSUMED_RANGE, View
from fovsim.vision.belief import UNKNOWN

_SAME_OBJECT = 0.25  # metres across the line of sight, for two answers of one name


class NamingSearch(Search):
    """Listeners hear of each fixation once, when it ends."""

    examiner: NamingExaminer
    open: Naming | None = None
    """The fixation in progress."""
    takes_answers = True
    _most_proposals = PEAKS

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.answers: list[str] = []

    def visit(self, candidate: Candidate) -> Fixation:
        self.end_fixation()
        self.examiner.attend(self.examiner.outline_of(candidate))
        return super().visit(candidate)

    def fixate(self, distance: float = ASSUMED_RANGE, candidate: Candidate | None = None) -> Fixation:
        self.fixations += 1
        naming = self._add_frame(candidate)
        self._rank(announce=False)
        return naming

    def keep_looking(self) -> None:
        assert self.open is not None
        self._add_frame(self.open.candidate)

    def answer(self) -> Naming:
        """Says what the belief has decided, or else "unknown". A new name for a place is a detection."""
        assert self.open is not None
        label = self.open.verdict or UNKNOWN
        naming = replace(self.open, answer=label)
        self.answers.append(label)
        if label != UNKNOWN:
            self._visited.add(naming.point, self._radius)
        if label != UNKNOWN and not self._has_reported(label, naming.point):
            seen = self.head.now(), naming.point, naming.match.score, naming.frame
            has_range = bool(naming.candidate and naming.candidate.view.has_measured(naming.point))
            found = NamedDetection(*seen, label=label, has_range=has_range, sighting=naming.sighting)
            naming = self._with_range(replace(naming, detection=found))
        self.open = self.fixation = naming
        self.end_fixation()
        self._rank(announce=False)
        return naming

    def end_fixation(self) -> None:
        if self.open:
            naming, self.open = self.open, None
            self._conclude(naming)

    def turn(self) -> None:
        self.end_fixation()
        super().turn()

    def _close_in(self, candidate: Candidate) -> np.ndarray:
        """The range decides how much is segmented, and where the outline falls in the telephoto."""
        wide, (x, y) = candidate.view.left, candidate.proposal.pixel
        eye = wide.camera.placement(wide.pose)[1]
        view = candidate.view.at_range(float(np.linalg.norm(super()._close_in(candidate) - eye)))
        self.examiner.attend(outline := self.examiner.outline_at(view, (float(x), float(y))))
        return outline.centre

    def _add_frame(self, candidate: Candidate | None) -> Naming:
        self.attempts += 1
        self.open = self.fixation = replace(self.examiner.examine(), candidate=candidate)
        return self.open

    def _has_reported(self, label: str, point: np.ndarray) -> bool:
        pivot = self.head.rig.pivot
        reported = Places(pivot)
        for detection in self.detections:
            if detection.label == label:
                reported.add(detection.position, _SAME_OBJECT / float(np.linalg.norm(point - pivot)))
        return point in reported

    def _radius_of(self, candidate: Candidate | None) -> float:
        """A look that gave no name must not keep the gaze from a small object right beside it."""
        return self._radius if self.examiner.profile == "paper" else self._radius / 2

    def _forget_view(self) -> None:
        super()._forget_view()
        self._candidates: dict[tuple[View, tuple[float, float]], Candidate | None] = {}

    def _place(self, proposal: Proposal, view: View, pixel: tuple[float, float]) -> Candidate | None:
        """A visited object gives up its slot."""
        if (view, pixel) not in self._candidates:
            is_left = is_seen_better(view, pixel, self.plan)
            self._candidates[view, pixel] = None if is_left else super()._place(proposal, view, pixel)
        candidate = self._candidates[view, pixel]
        return None if candidate is None or candidate.point in self._visited else candidate
