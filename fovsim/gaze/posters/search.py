"""A search that tells its examiner what the wide view showed, and notes the signs that it cannot aim at."""

from typing import Any

from fovsim.gaze.events import Candidate, Fixation, Proposal
from fovsim.gaze.memory import Places
from fovsim.gaze.posters.examiner import SignExaminer
from fovsim.gaze.search import Search
from fovsim.gaze.view import ASSUMED_RANGE, View

_LIKELY = 0.7


class SignSearch(Search):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._unreachable = Places(self.head.rig.pivot)

    def fixate(self, distance: float = ASSUMED_RANGE, candidate: Candidate | None = None) -> Fixation:
        if isinstance(self.examiner, SignExaminer):
            self.examiner.candidate = candidate
        return super().fixate(distance, candidate)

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
