"""Gathers belief about the fixated object, a frame at a time."""

from fovsim.gaze.clock import taking
from fovsim.gaze.naming import Naming
from fovsim.gaze.outline import Outline
from fovsim.gaze.recognizers import Namer
from fovsim.gaze.sighting import camera_for, sight
from fovsim.head import Head
from fovsim.vision.belief import UNKNOWN, Belief
from fovsim.vision.match import Match


class ObjectExaminer:
    def __init__(self, head: Head, namer: Namer, profile: str, device: str) -> None:
        self._head, self._namer = head, namer
        self.profile, self.device = profile, device
        self._belief = Belief(namer.classes, profile)

    def attend(self, outline: Outline) -> None:
        """Starts on another object: nothing carries over a saccade."""
        self._outline = outline
        self._ways = [("left", False)] if camera_for(outline, self._head.rig) == "left" else []
        self._ways.append(("tele", False))
        if self.profile != "paper" and len(outline.edge):
            self._ways.append(("tele", True))
        self._frames = 0
        self._history: tuple[dict[str, float], ...] = ()
        self._belief.reset()

    def examine(self, distance: float = 0.0) -> Naming:
        """Adds one frame; after "unknown", in the next way of looking. The range is in the outline."""
        belief, classes = self._belief, self._namer.classes
        if belief.answer == UNKNOWN and len(self._ways) > 1:  # the mask may hold several things, or a part
            del self._ways[0]
            belief.reset()
        self._frames += 1
        sighting = sight(self._head, self._outline, self.profile, *self._ways[0])
        with taking(self._head, self._head.rig.compute_seconds.recognition):
            shares, familiar = self._namer(sighting) if sighting.mask.any() else (None, False)
            verdict = belief.update(shares, familiar)
        if shares is not None:
            self._history += (dict(zip(classes, shares.tolist(), strict=True)),)
        return Naming(
            sighting.source,
            self._outline.centre,
            Match(found=familiar, score=float(belief.values.max()), doubtful=verdict is None),
            self._frames,
            sighting=sighting,
            belief=dict(zip(classes, belief.values.tolist(), strict=True)),
            probabilities=self._history,
            verdict=None if verdict is None else str(verdict),
            reason=belief.reason,
            can_retry=verdict == UNKNOWN and len(self._ways) > 1,
        )
