"""Scores reports against ground truth. Nothing it knows reaches an observation."""

from fovsim.gaze.events import Detection
from fovsim.sim.truth import GroundTruth


class Referee:
    """A report is true if its frame holds at least half of a target, or is at least half filled by one.

    Each target is found once; a second true report of it counts neither way.
    """

    def __init__(self, truth: GroundTruth) -> None:
        self._truth = truth
        self.targets = truth.bodies("target")
        self.found: set[int] = set()
        self.false_positives = 0

    def judge(self, detection: Detection) -> None:
        shares = self._truth.poster_shares(detection.frame, self.targets)
        shown = [
            (max(share), body.id)
            for body, share in zip(self.targets, shares, strict=True)
            if max(share) >= 0.5
        ]
        self.false_positives += not shown
        if new := [entry for entry in shown if entry[1] not in self.found]:
            self.found.add(max(new)[1])
