"""Gathers belief about the fixated object, a frame at a time."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from fovsim.gaze.clock import taking
from fovsim.gaze.naming import Judgement, Naming, judge
from fovsim.gaze.outline import Outline, outline_at
from fovsim.gaze.sighting import Sighting, camera_for, sight
from fovsim.gaze.view import View
from fovsim.head import Head, Rig
from fovsim.vision.belief import UNKNOWN, Belief
from fovsim.vision.match import Match

if TYPE_CHECKING:  # it imports scikit-learn, which is slow
    from fovsim.gaze.recognizers import Namer


class NamingExaminer(ABC):
    """Chooses the camera and mask for each frame. Where the stages run is left to a subclass."""

    def __init__(self, rig: Rig, profile: str) -> None:
        self._rig, self.profile = rig, profile

    @abstractmethod
    def outline_at(self, view: View, pixel: tuple[float, float]) -> Outline: ...

    @abstractmethod
    def _look(self, camera: str, round_mask: bool, afresh: bool) -> tuple[Sighting, Judgement]:
        """Takes a frame of the attended outline and adds it to the belief, or `afresh` to a new one."""

    def attend(self, outline: Outline) -> None:
        """Starts on another object: nothing carries over a saccade."""
        self._outline = outline
        self._ways = [("left", False)] if camera_for(outline, self._rig) == "left" else []
        self._ways.append(("tele", False))
        if self.profile != "paper" and len(outline.edge):
            self._ways.append(("tele", True))
        self._frames = 0
        self._history: tuple[dict[str, float], ...] = ()
        self._can_retry = False

    def examine(self, distance: float = 0.0) -> Naming:
        """Adds one frame; after "unknown", in the next way of looking. The range is in the outline."""
        if self._can_retry:  # the mask may hold several things, or a part
            del self._ways[0]
        sighting, judgement = self._look(*self._ways[0], afresh=self._can_retry or not self._frames)
        probabilities, familiar, belief, verdict, reason = judgement
        self._frames += 1
        self._can_retry = verdict == UNKNOWN and len(self._ways) > 1
        if probabilities is not None:
            self._history += (probabilities,)
        return Naming(
            sighting.source,
            self._outline.centre,
            Match(found=familiar, score=max(belief.values()), doubtful=verdict is None),
            self._frames,
            sighting=sighting,
            belief=belief,
            probabilities=self._history,
            verdict=verdict,
            reason=reason,
            can_retry=self._can_retry,
        )


class ObjectExaminer(NamingExaminer):
    """Runs every stage in this process."""

    def __init__(self, head: Head, namer: "Namer", profile: str, device: str) -> None:
        super().__init__(head.rig, profile)
        self._head, self._namer, self.device = head, namer, device
        self._belief = Belief(namer.classes, profile)

    def outline_at(self, view: View, pixel: tuple[float, float]) -> Outline:
        return outline_at(view, pixel, self.profile, self.device)

    def _look(self, camera: str, round_mask: bool, afresh: bool) -> tuple[Sighting, Judgement]:
        if afresh:
            self._belief.reset()
        sighting = sight(self._head, self._outline, self.profile, camera, round_mask)
        with taking(self._head, self._rig.compute_seconds.recognition):
            shares, familiar = self._namer(sighting.frame.image, sighting.mask, self._outline.areas)
            return sighting, judge(self._belief, shares, familiar)
