"""Attentions: what proposes places to look at."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fovsim.gaze.codes import SLOTS
from fovsim.gaze.events import Fixation, Proposal, Samples
from fovsim.gaze.presets import Preset, preset_for
from fovsim.gaze.view import View
from fovsim.inputs.errors import InputError
from fovsim.vision.core.cuda.runtime import to_host
from fovsim.vision.proposals.regions import centre_on_object, find_regions


class Attention(ABC):
    """A class is made anew for each episode, and an object is kept.

    Users' own need not inherit from this: `propose` and `learn` are enough, and the rest is optional.
    """

    saliency: np.ndarray | None = None
    """The present view's map, to show and to observe."""
    weights: np.ndarray | None = None
    sweeps_by_pan = False
    """Whether to cover the room without turning the base."""

    def reset(self, seed: int) -> None:  # noqa: B027
        """Called before each episode."""

    def prime(self, sample: np.ndarray | None) -> None:  # noqa: B027
        """Called after `reset`, with the task's picture of what is sought."""

    def prime_all(self, samples: Samples) -> None:
        """In place of `prime`, for an attention that uses every picture of every target."""
        self.prime(next((pictures[0] for pictures in samples.values()), None))

    @abstractmethod
    def propose(self, view: View) -> Sequence[Proposal]:
        """Best first. Called for each new view, and again after each fixation.

        `view` has `image`, the `left` and `right` frames, and `point_at(pixel)`.
        """

    def learn(self, fixation: Fixation) -> None:  # noqa: B027
        """Called after every fixation. Its `detection` is None unless it made a new report."""


class MapAttention(Attention):
    """Proposes the peaks of any function from image to map."""

    def __init__(self, model: Callable[[np.ndarray], Any], profile: str = "robust") -> None:
        self.model, self.preset = model, preset_for(profile)
        self._view: View | None = None

    def propose(self, view: View) -> Sequence[Proposal]:
        if view is not self._view:
            self.saliency = np.asarray(to_host(self.model(view.image)), np.float32)
            if self.saliency.ndim != 2 or not self.saliency.size or not np.isfinite(self.saliency).all():
                shape = self.saliency.shape
                raise InputError(
                    f"An attention function must return a finite 2-D map; got the shape {shape}."
                )
            self._view, self._proposals = (
                view,
                proposals_from(self.saliency, view, self.preset, self.preset.threshold),
            )
        return self._proposals


def proposals_from(
    saliency: np.ndarray, view: View, preset: Preset, threshold: float, sprawl: float = 1.0
) -> list[Proposal]:
    """Best first. `sprawl` scales the score of a peak that lies on no small, separate object."""
    proposals = []
    regions = find_regions(saliency, view.left.camera.size, threshold, preset.split_regions)
    for region in regions[: 3 * SLOTS]:  # some will turn out to be doubles, or visited
        centre = (
            centre_on_object(view.image, region.centroid) if preset.centre_on_objects else region.centroid
        )
        score = region.peak if centre else region.peak * sprawl
        proposals.append(Proposal(centre or region.centroid, score, region.mask))
    proposals.sort(key=lambda proposal: -proposal.score)
    return [proposal for proposal in proposals if proposal.score >= threshold * proposals[0].score]
