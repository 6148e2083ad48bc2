"""Decides whether the telephoto is on a target, by the word of any verifier on single frames."""

import math
from dataclasses import replace

import numpy as np

from fovsim.gaze.events import Candidate, Detection, Fixation, NearMiss
from fovsim.gaze.memory import Places
from fovsim.gaze.posters.verifiers import Verifier
from fovsim.gaze.presets import Preset
from fovsim.gaze.search import axis_of, taking, view_along_gaze
from fovsim.head import Frame, Head
from fovsim.vision.match import Match


class SignExaminer:
    """A verifier that says where a sign is gets one more look at it, if the frame cuts it."""

    def __init__(self, head: Head, verify: Verifier, preset: Preset) -> None:
        self._head, self._verify, self._preset = head, verify, preset
        self._reported, self._centred, self._missed = (Places(head.rig.pivot) for _ in range(3))
        self._near_misses: list[NearMiss] = []
        self.candidate: Candidate | None = None
        """What the head was aimed at."""

    @property
    def near_misses(self) -> list[NearMiss]:
        return [miss for miss in self._near_misses if miss.position not in self._reported]

    def examine(self, distance: float) -> Fixation:
        """Looks along the telephoto's axis at something thought to be `distance` metres away."""
        frame, label, match, attempts = self._attempt()
        camera, outline = frame.camera, match.outline if self._preset.whole_sign else None
        axis = centre = axis_of(frame, distance)
        radius = self._preset.inhibition * camera.fov[0]
        if outline is not None:
            centre = camera.back_project(outline.mean(0), distance, frame.pose)
            radius = min(
                np.linalg.norm(outline - np.roll(outline, 1, 0), axis=1).min() / 2 / camera.fx, math.pi / 4
            )
            is_cut = (outline < -0.5).any() or (outline > np.array(camera.size) - 0.5).any()
            is_off_centre = (np.abs(outline.mean(0) / camera.size - 0.5) > 0.05).any()
            if (
                is_cut
                and is_off_centre
                and not (match.contradicted or centre in self._centred or centre in self._reported)
            ):
                self._centred.add(centre, radius)
                return Fixation(frame, axis, match, attempts, next_aim=centre, label=label)
        if match.confirmed and centre not in self._reported:
            return self._report(Fixation(frame, centre, match, attempts, label=label), radius)
        if match.found and not match.confirmed:
            self._note_miss(NearMiss(label, centre, match.reason), radius)
        return Fixation(frame, centre, match, attempts, label=label)

    def _attempt(self) -> tuple[Frame, str | None, Match, int]:
        """Each attempt has fresh noise."""
        attempts = 0
        while True:
            attempts += 1
            frame = self._head.grab("tele")
            with taking(self._head, self._head.rig.compute_seconds.verification):
                label, match = self._verify(frame.image)
            if match.confirmed or not match.doubtful or attempts == self._preset.attempts:
                return frame, label, match, attempts

    def _report(self, fixation: Fixation, radius: float) -> Fixation:
        """The sign is in the telephoto's direction, at the range of a fresh stereo pair, if there is one."""
        head, frame, match, measured = self._head, fixation.frame, fixation.match, None
        self._reported.add(fixation.point, radius)
        if head.rig.right:
            view = view_along_gaze(head, self.candidate)
            with taking(head, head.rig.compute_seconds.stereo):
                measured = view.surface_on(frame, fixation.point)
        position = fixation.point if measured is None else measured
        detection = Detection(
            head.now(), position, match.score, frame, fixation.label, match.visible, measured is not None
        )
        return replace(fixation, point=position, detection=detection)

    def _note_miss(self, miss: NearMiss, radius: float) -> None:
        if miss.position not in self._missed:
            self._missed.add(miss.position, radius)
            self._near_misses.append(miss)
