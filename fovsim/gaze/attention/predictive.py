"""An attention that predicts how the sample looks in the wide view, and scores places by probability."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from fovsim.gaze.attention.base import Attention
from fovsim.gaze.events import Fixation, Proposal
from fovsim.gaze.view import ASSUMED_RANGE, View
from fovsim.inputs.errors import InputError
from fovsim.vision.itti_koch.model import IttiKoch
from fovsim.vision.proposals.colour_gate import colour_coordinates
from fovsim.vision.proposals.template_search import SampleFinder

_LEADS_PER_VIEW = 14
# A lead is at even odds when its evidence is this far above that of the room's chance matches.
_EVEN_ODDS, _ODDS_PER_EVIDENCE = 1.1, 3.5
_HIGHEST_CHANCE_LEVEL = 2.0
_SIZE_TOLERANCE = 0.15
# Changes of the log odds.
_LIKE_A_SIGN, _UNLIKE_ANY_SIGN, _LIKE_A_REJECT, _PER_REJECT = 2.0, -4.0, -2.0, -0.5
_PER_SALIENCY, _TYPICAL_SALIENCY = 2.5, 0.2
_LEAST_PROBABILITY = 0.01


@dataclass(eq=False)
class _Lead:
    view: View
    pose: np.ndarray
    evidence: float
    saliency: float

    @cached_property
    def pixel(self) -> tuple[float, float]:
        return float(self.pose[0]), float(self.pose[1])

    @cached_property
    def direction(self) -> np.ndarray:
        left = self.view.left
        offset = left.camera.back_project(self.pixel, ASSUMED_RANGE, left.pose) - (
            0,
            0,
            left.camera.pivot_height,
        )
        return offset / np.linalg.norm(offset)

    @cached_property
    def traits(self) -> np.ndarray:
        """Mean colour and the log of its true height, which slant leaves alone, in units of tolerance."""
        left, (half_width, half_height) = self.view.left, np.abs(self.pose[[2, 5]])
        inner = max(1, round(1.4 * half_width)), max(1, round(1.4 * half_height))
        colour = cv2.getRectSubPix(left.image, inner, self.pixel).mean((0, 1))
        depth = left.camera.apparent_depth(self.view.point_at(self.pixel), left.pose)
        return np.append(colour_coordinates(colour), math.log(half_height * depth + 1e-6) / _SIZE_TOLERANCE)

    def covers(self, other: "_Lead") -> bool:
        radius = max(np.abs(self.pose[[2, 5]]).min() / self.view.left.camera.fx, math.radians(1.5))
        return bool(self.direction @ other.direction > math.cos(radius))


class PredictiveAttention(Attention):
    """Keeps the leads of every view so far. Each proposal's score is its probability of being a sign.

    The match with the sample counts most, and saliency a little. The sign's size is not known until one is
    confirmed. From then on, leads of that size and colour gain, and those that resemble a rejected one lose.
    """

    sweeps_by_pan = True

    def __init__(self, profile: str = "robust", device: str = "cpu") -> None:
        self._model = IttiKoch(profile, device)
        self._view: View | None = None
        self._leads: list[_Lead] = []
        self._chance_levels: list[float] = []
        self._signs: list[_Lead] = []
        self._rejects: list[_Lead] = []
        self._fixated: _Lead | None = None
        self._proposed: dict[Proposal, _Lead] = {}

    def prime(self, sample: np.ndarray | None) -> None:
        if sample is None:
            raise InputError("The predictive attention needs a target picture. Give one, or choose another.")
        self._finder = SampleFinder(sample)

    def propose(self, view: View) -> Sequence[Proposal]:
        if view is not self._view:
            self._take_in(view)
        ranked = sorted(((self._probability(lead), lead) for lead in self._leads), key=lambda pair: -pair[0])
        self._proposed = {
            Proposal(lead.pixel, probability, view=lead.view): lead
            for rank, (probability, lead) in enumerate(ranked)
            if rank == 0 or probability > _LEAST_PROBABILITY
        }
        return list(self._proposed)

    def learn(self, fixation: Fixation) -> None:
        if fixation.candidate:  # a re-aim has the same candidate, which is no longer among the proposals
            self._fixated = self._proposed.get(fixation.candidate.proposal, self._fixated)
        if (lead := self._fixated) is None or fixation.candidate is None:
            return
        if fixation.match.found:  # a look-alike shows the size and colour as well as a target does
            self._signs.append(lead)
        elif fixation.next_aim is None:
            self._rejects.append(lead)
        self._leads = [other for other in self._leads if not lead.covers(other)]

    @property
    def saliency(self) -> np.ndarray | None:  # type: ignore[override]
        """The present view's leads, each as bright as it is probable."""
        if self._view is None:
            return None
        picture = np.zeros(np.array(self._view.image.shape[:2]) // 4, np.float32)
        for proposal, lead in reversed(self._proposed.items()):
            if lead.view is self._view:
                x, y, half_width, half_height = (
                    np.rint(np.abs(lead.pose[[0, 1, 2, 5]]) / 4).astype(int).tolist()
                )
                cv2.ellipse(picture, (x, y), (half_width + 1, half_height + 1), 0, 0, 360, proposal.score, -1)
        return cv2.GaussianBlur(picture, (0, 0), 1)

    def _take_in(self, view: View) -> None:
        self._view = view
        sightings = self._finder.find(view.image)
        evidence = sightings.evidence[:_LEADS_PER_VIEW].tolist()
        saliency = self._model(view.image)
        x, y = np.rint(sightings.poses[:, :2]).astype(int).clip(0, np.array(view.left.camera.size) - 1).T
        leads = [_Lead(view, *lead) for lead in zip(sightings.poses, evidence, saliency[y, x], strict=False)]
        visited = self._signs + self._rejects
        self._leads = [lead for lead in self._leads if lead.view.index != view.index]
        self._leads += [lead for lead in leads if not any(old.covers(lead) for old in visited)]
        self._chance_levels.append(evidence[4] if len(evidence) > 4 else 0.0)

    def _probability(self, lead: _Lead) -> float:
        chance = min(max(float(np.median(self._chance_levels)), 0.5), _HIGHEST_CHANCE_LEVEL)
        odds = _ODDS_PER_EVIDENCE * (lead.evidence - chance - _EVEN_ODDS) + _PER_REJECT * len(self._rejects)
        odds += _PER_SALIENCY * (lead.saliency - _TYPICAL_SALIENCY)
        if lead.evidence > chance:  # the rest cannot be saved, so they need no stereo
            if self._signs:
                odds += max(_LIKE_A_SIGN - _distance(lead, self._signs), _UNLIKE_ANY_SIGN)
            if self._rejects:
                odds += _LIKE_A_REJECT * math.exp(-_distance(lead, self._rejects))
        elif self._signs:
            odds += _UNLIKE_ANY_SIGN
        return 1 / (1 + math.exp(-max(odds, -30)))


def _distance(lead: _Lead, others: list[_Lead]) -> float:
    return min(float(np.square(lead.traits - other.traits).sum()) for other in others) / 2
