"""An attention that predicts how the samples look in the wide view, and scores places by probability."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from fovsim.gaze.attention.base import Attention
from fovsim.gaze.attention.leads import Extent, Lead
from fovsim.gaze.events import Fixation, Proposal, Samples
from fovsim.gaze.view import View
from fovsim.inputs.errors import InputError
from fovsim.vision.proposals import template_poses as geometry
from fovsim.vision.proposals.template_search import SampleFinder

# Log odds, and changes of them.
_HOPELESS, _LEAST_PROPOSED = -5.0, -3.5
_LIKE_A_SIGN, _UNLIKE_ANY_SIGN, _LIKE_A_REJECT, _PER_REJECT = 2.0, -3.0, -1.0, -0.25
_ENOUGH_SIGNS = 3
_CLEARLY_WORSE = 1.5  # a loss of agreement with the sample
_LEGIBLE_SIDE = 16  # pixels, below which even a true sign may agree poorly


class PredictiveAttention(Attention):
    """Keeps the leads of every view so far. Each proposal's score is its probability of being a sign.

    Once a sign is confirmed, leads of its colour and true size gain. Others lose only as far as they also
    match the sample worse than it did, since copies of a sign differ in size and light.
    """

    sweeps_by_pan = True

    def __init__(self) -> None:
        self._view: View | None = None
        self._leads: list[Lead] = []
        self._examined: dict[Lead, Fixation] = {}
        """Each with its latest look, or the one that confirmed it."""
        self._seen: list[Extent] = []
        """The signs that the telephoto has outlined."""
        self._fixated: Lead | None = None
        self._proposed: dict[Proposal, Lead] = {}

    def prime(self, sample: np.ndarray | None) -> None:
        self._prime([] if sample is None else [(None, 0, sample)])

    def prime_all(self, samples: Samples) -> None:
        self._prime([(label, *each) for label, pictures in samples.items() for each in enumerate(pictures)])

    def propose(self, view: View) -> Sequence[Proposal]:
        if view is not self._view:
            self._take_in(view)
        self._proposed = {}
        for odds, lead in sorted(
            ((self._odds(lead), lead) for lead in self._leads), key=lambda pair: -pair[0]
        ):
            if self._proposed and odds < _LEAST_PROPOSED:
                break
            if not any(
                other.covers(lead, proposal.score > 0.5) for proposal, other in self._proposed.items()
            ):
                self._proposed[lead.proposal(1 / (1 + math.exp(-max(odds, -30))))] = lead
        return list(self._proposed)

    def learn(self, fixation: Fixation) -> None:
        if _shows_a_sign(fixation) and fixation.match.outline is not None:
            self._seen.append(Extent(fixation.frame, fixation.match.outline, fixation.point))
        if fixation.candidate:  # a re-aim has the same candidate, which is no longer among the proposals
            lead = self._fixated = self._proposed.get(fixation.candidate.proposal, self._fixated)
            if lead and not (lead in self._examined and _confirms(self._examined[lead])):
                self._examined[lead] = fixation
        self._leads = [lead for lead in self._leads if not self._was_examined(lead)]

    @property
    def saliency(self) -> np.ndarray | None:  # type: ignore[override]
        """The present view's leads, each as bright as it is probable."""
        if self._view is None:
            return None
        picture = np.zeros(np.array(self._view.image.shape[:2]) // 4, np.float32)
        for proposal, lead in reversed(self._proposed.items()):
            if lead.view is self._view:
                cv2.fillConvexPoly(picture, np.rint(lead.outline / 4).astype(np.int32), proposal.score)
        return cv2.GaussianBlur(picture, (0, 0), 1)

    def _prime(self, samples: Sequence[tuple[str | None, int, np.ndarray]]) -> None:
        if not samples:
            raise InputError("The predictive attention needs a target picture. Give one, or choose another.")
        self._names = [(label, index) for label, index, _ in samples]
        self._finder = SampleFinder([picture for _, _, picture in samples])

    def _take_in(self, view: View) -> None:
        self._view = view
        found = self._finder.find(view.image)
        found = found.take(slice(max(1, np.count_nonzero(found.odds > _HOPELESS))))
        leads = []
        for pose, sign, odds, fit in zip(*found, strict=True):
            sample, outline = self._finder.identify(pose, sign)
            if math.isnan(fit):
                leads.append(Lead(view, pose, geometry.outline(pose), odds, None, *self._names[sample]))
            else:
                leads.append(Lead(view, pose, outline, odds, fit, *self._names[sample]))
        self._leads = [lead for lead in self._leads if lead.view.index != view.index]
        self._leads += [lead for lead in leads if not self._was_examined(lead)]

    def _was_examined(self, lead: Lead) -> bool:
        return any(lead in extent for extent in self._seen) or any(
            old.covers(lead, _shows_a_sign(fixation)) for old, fixation in self._examined.items()
        )

    def _odds(self, lead: Lead) -> float:
        signs, rejects = [], []
        for old, fixation in self._examined.items():
            if _confirms(fixation):
                if lead.label is None or lead.label == (fixation.label or old.label):
                    signs.append(old)
            elif not _shows_a_sign(fixation) and fixation.next_aim is None and old.label == lead.label:
                rejects.append(old)
        odds = lead.odds + _PER_REJECT * len(rejects)
        if signs:
            odds += max(_kinship(lead, sign, len(signs)) for sign in signs)
        if rejects:
            odds += _LIKE_A_REJECT * math.exp(-min(map(lead.difference, rejects)))
        return odds


def _kinship(lead: Lead, sign: Lead, count: int) -> float:
    """What one of `count` confirmed signs adds to a lead's log odds. One alone says little of the rest."""
    worse = min(max(((sign.agreement or 0) - (lead.agreement or 0)) / _CLEARLY_WORSE, 0), 1)
    legible = min(lead.side / _LEGIBLE_SIDE, 1) ** 2
    return max(
        _LIKE_A_SIGN * (1 - worse * legible) - lead.difference(sign),
        _UNLIKE_ANY_SIGN * worse * min(count / _ENOUGH_SIGNS, 1) ** 1.5,
    )


def _confirms(fixation: Fixation) -> bool:
    return fixation.match.confirmed or fixation.detection is not None


def _shows_a_sign(fixation: Fixation) -> bool:
    """The target, or a look-alike."""
    return _confirms(fixation) or fixation.match.found or fixation.match.contradicted
