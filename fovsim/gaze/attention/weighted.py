"""Xu et al.'s attention: Itti-Koch saliency whose 45 weights adapt to each confirmed target."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fovsim.gaze.attention.base import Attention, proposals_from
from fovsim.gaze.events import Fixation, Proposal
from fovsim.gaze.presets import preset_for
from fovsim.gaze.view import View
from fovsim.vision.core.arrays import moved_to
from fovsim.vision.core.cuda.runtime import to_host
from fovsim.vision.itti_koch.model import FINE_SCALE_WEIGHTS, FeatureMaps, IttiKoch
from fovsim.vision.proposals.colour_gate import colour_at, colour_field, colour_gate
from fovsim.vision.weights import NAMES, LatestWeights

_LEAST_LIKENESS = 0.3
_FINE_SCALES = np.r_[1, 1, 1, FINE_SCALE_WEIGHTS]
_SPRAWL = 0.15


class WeightedAttention(Attention):
    """Without a `learner` the weights stay at one."""

    weights: np.ndarray

    def __init__(self, learner: LatestWeights | None, profile: str = "robust", device: str = "cpu") -> None:
        self._learner, self._preset = learner, preset_for(profile)
        self._model = IttiKoch(profile, device, iterative=self._preset.sparse_maps)
        self.weights = np.ones(len(NAMES))
        self._prior = _FINE_SCALES if self._preset.favour_small else np.ones(len(NAMES))
        self._sprawl = _SPRAWL if self._preset.favour_small else 1.0
        self._colours: list[np.ndarray] = []
        self._view: View | None = None
        self._latest: tuple[View, FeatureMaps] | None = None
        self._seen_unprimed: dict[int, View] = {}
        self._recalled: list[Proposal] = []
        self._proposals: list[Proposal] | None = None

    def propose(self, view: View) -> Sequence[Proposal]:
        if view is not self._view:
            self._view, self._proposals, self._has_find = view, None, False
            if not self._colours:
                self._seen_unprimed[view.index] = view
        if self._proposals is None:
            features = self._features(view)
            self.saliency, self._proposals = self._rank(view, features)
            self._proposals += self._recalled
            if self._colours and not self._has_find:
                _, bottom_up = self._rank_unprimed(view, features)
                self._proposals += [replace(proposal, reserve=True) for proposal in bottom_up]
        return self._proposals

    def learn(self, fixation: Fixation) -> None:
        candidate = fixation.candidate
        if not (self._learner and fixation.detection and candidate and candidate.proposal.region is not None):
            return
        view = candidate.view
        self._learner.update(self._model.measure(self._features(view), candidate.proposal.region))
        self.weights, self._proposals = self._learner.values, None
        self._has_find |= view is self._view
        if self._preset.colour_gate:
            pixel = view.left.camera.project(fixation.detection.position, view.left.pose)
            self._colours.append(colour_at(colour_field(view.image), pixel, view.left.camera.size))
            self._recall()

    def _features(self, view: View) -> FeatureMaps:
        """They stay on the model's device. The latest are kept, since each fixation asks for them again."""
        if self._latest is None or self._latest[0] is not view:
            self._latest = view, self._model.features(moved_to(self._model.device, view.image))
        return self._latest[1]

    def _rank(self, view: View, features: FeatureMaps) -> tuple[np.ndarray, list[Proposal]]:
        if (self.weights == 1).all():
            return self._rank_unprimed(view, features)
        saliency = to_host(self._model.combine(features, self.weights * self._prior))
        if self._colours:
            field = colour_field(view.image)
            gate = np.max([colour_gate(field, colour, saliency.shape) for colour in self._colours], axis=0)
            saliency = np.sqrt(saliency) * gate * (gate > _LEAST_LIKENESS)
        # The gate already dims the furniture, and a target that touches something must not drop out.
        return saliency, proposals_from(
            saliency, view, self._preset, self._preset.weighted_threshold, self._sprawl**0.5
        )

    def _rank_unprimed(self, view: View, features: FeatureMaps) -> tuple[np.ndarray, list[Proposal]]:
        saliency = to_host(self._model.combine(features, self._prior))
        return saliency, proposals_from(
            saliency, view, self._preset, self._preset.unprimed_threshold, self._sprawl
        )

    def _recall(self) -> None:
        """Views searched before the first find may hold a target that was not salient enough then."""
        for view in self._seen_unprimed.values():
            if view is not self._view:
                _, proposals = self._rank(view, self._features(view))
                self._recalled += [replace(proposal, view=view) for proposal in proposals]
        self._seen_unprimed.clear()
