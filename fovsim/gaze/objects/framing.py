"""Finding objects with a recogniser that knows them only whole, as one from meshes or photographs does.

An object that overfills the telephoto must then be framed in the wide picture.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fovsim.gaze.attention.objects import ObjectAttention
from fovsim.gaze.events import Candidate, Proposal
from fovsim.gaze.objects.examiner import Namer, ObjectExaminer
from fovsim.gaze.objects.outline import WIDE, ObjectCrop, Outline, Way
from fovsim.gaze.view import View
from fovsim.vision.segmentation.objectness import Things
from fovsim.vision.segmentation.segmenter import segment
from fovsim.vision.segmentation.squares import (
    MARGIN,
    best_squares,
    boxes_of,
    grid_squares,
    guess_squares,
    one_for_each_object,
)

_SMALLEST_SQUARE = 26  # pixels of the wide picture; anything smaller is left to the telephoto
_FROM_PATCHES, _FROM_GRID, _WEIGHED = 70, 260, 14
_LEAST_EVIDENCE = 1.8
_USUAL_SIDE, _SIZE_WEIGHT = 0.29, 0.6  # radians; small squares are many, so more of them look right by chance
_CORNERS = [[0, 1], [2, 1], [2, 3], [0, 3]]


class TargetAttention(ObjectAttention):
    """Puts the squares that such a recogniser likes before the small patches. With any other it adds nothing.

    `namer` is a function, since an env makes an attention before it has trained a recogniser.
    """

    def __init__(self, namer: Callable[[], Namer], profile: str, device: str) -> None:
        super().__init__(profile, device)
        self._namer = namer

    def _choose(self, view: View, things: Things, scores: np.ndarray) -> list[Proposal]:
        if not (namer := self._namer()).needs_whole_objects:
            return super()._choose(view, things, scores)
        image = view.image
        guesses = (
            guess_squares(things, scores, _SMALLEST_SQUARE, _FROM_PATCHES),
            grid_squares(image, _FROM_GRID),
        )
        squares, evidence = best_squares(image, np.vstack(guesses), namer.rate, _WEIGHED)
        evidence += _SIZE_WEIGHT * np.log(squares[:, 2] / view.left.camera.fx / _USUAL_SIDE).clip(-0.6, 0.5)
        is_small = MARGIN * (things.boxes[:, 2:] - things.boxes[:, :2]).max(axis=1) < _SMALLEST_SQUARE
        framed = []
        for x, y, side in one_for_each_object(squares, evidence, _LEAST_EVIDENCE).tolist():
            box = boxes_of(np.array([x, y, side / MARGIN]))
            framed.append(Proposal((x, y), 1.0, outline=box[_CORNERS]))
            is_small &= ((things.centres < box[:2]) | (things.centres > box[2:])).any(axis=1)
        return framed + super()._choose(view, things, scores * is_small)


class FramingExaminer(ObjectExaminer):
    """Takes a proposal's own outline for the object's, and looks at that with the wide camera."""

    _framed: Outline | None = None

    def outline_of(self, candidate: Candidate) -> Outline:
        proposal, frame = candidate.proposal, candidate.view.left
        if proposal.outline is None:
            return super().outline_of(candidate)
        distance = float(np.linalg.norm(candidate.point - frame.camera.placement(frame.pose)[1]))
        edge = frame.camera.back_project(proposal.outline, distance, frame.pose)
        extent = float(np.ptp(proposal.outline[:, 0])) / frame.camera.fx
        self._framed = Outline(candidate.point, edge, extent, proposal.pixel)
        return self._framed

    def _ways_for(self, outline: Outline) -> list[Way]:
        if outline is self._framed:
            return [WIDE]
        overfills = outline.extent > self._rig.camera("tele").fov[1]
        return [("tele", False), ("tele", True), *[WIDE] * overfills]

    def _ways_after(self, sighting: ObjectCrop, probabilities: dict[str, float]) -> list[Way]:
        """Such a recogniser also takes a badly framed object for background."""
        return self._ways[1:]

    def _sight(self, camera: str, round_mask: bool) -> ObjectCrop:
        """The mask sets the crop, so it is found in the telephoto's own picture, where it is far closer."""
        sighting = super()._sight(camera, round_mask)
        if camera != "tele" or round_mask or not sighting.mask.any():
            return sighting
        image = sighting.frame.image
        mask = segment(image, (image.shape[1] // 2, len(image) // 2), self.profile, self.device)
        return replace(sighting, mask=mask)
