"""Examiners that take one telephoto picture for each fixation, and remember nothing of earlier ones."""

from dataclasses import replace

from fovsim.gaze.events import Detection, Fixation, NearMiss
from fovsim.gaze.posters.examiner import SignExaminer
from fovsim.gaze.posters.search import SignSearch
from fovsim.gaze.posters.verifiers import Verifier
from fovsim.gaze.presets import Preset
from fovsim.gaze.search import FixationT, axis_of
from fovsim.head import Head


class GlanceExaminer(SignExaminer):
    """Reports a sign once. Its `next_aim` is the middle of a sign that may be the target."""

    def __init__(self, head: Head, verify: Verifier, preset: Preset) -> None:
        super().__init__(head, verify, replace(preset, attempts=1, whole_sign=False))

    def examine(self, distance: float) -> Fixation:
        frame, label, match, attempts = self._attempt()
        centre = axis_of(frame, distance)
        if match.outline is not None and match.found:
            centre = frame.camera.back_project(match.outline.mean(0), distance, frame.pose)
        is_open = (match.found and not match.contradicted) or match.confirmed
        fixation = Fixation(frame, centre, match, attempts, next_aim=centre if is_open else None, label=label)
        return self._concluded(fixation) if match.found or match.confirmed else fixation

    def _concluded(self, fixation: Fixation) -> Fixation:
        frame, match = fixation.frame, fixation.match
        radius = self._preset.inhibition * frame.camera.fov[0]
        if not match.confirmed:
            self._note_miss(NearMiss(fixation.label, fixation.point, match.reason), radius)
        if not match.confirmed or fixation.point in self._reported:
            return fixation
        return self._report(fixation, radius)


class TrackingExaminer(GlanceExaminer):
    """Reports every frame that confirms the sign, and spends no time on its range."""

    def _concluded(self, fixation: Fixation) -> Fixation:
        frame, match = fixation.frame, fixation.match
        seen = frame.time, fixation.point, match.score, frame, fixation.label, match.visible
        return replace(fixation, detection=Detection(*seen, has_range=False)) if match.confirmed else fixation


class TrackingSearch(SignSearch):
    def _with_range(self, fixation: FixationT) -> FixationT:
        return fixation
