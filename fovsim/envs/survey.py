"""Scores a real head's reports against target positions that someone has measured."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from fovsim.gaze.events import Detection
from fovsim.head.camera import Vector
from fovsim.inputs.settings import Settings, validate
from fovsim.inputs.yaml_files import read_yaml


class Survey(Settings):
    version: Literal[1] = 1
    targets: tuple[Vector, ...] = Field(max_length=10_000)
    """Their centres: metres forward, left and up from the floor under the pivot, at zero pan and yaw."""
    tolerance: float = Field(default=0.2, gt=0, le=10)
    """Metres, across the line of sight."""


def load_survey(path: str | Path) -> Survey:
    return validate(Survey, read_yaml(Path(path)), path)


class SurveyReferee:
    """A report is true if the telephoto's line of sight through it passes near a target.

    Range is not scored, as in simulation. A second report of one target counts neither way.
    """

    def __init__(self, survey: Survey) -> None:
        self.targets = np.reshape(survey.targets, (-1, 3))
        self._tolerance = survey.tolerance
        self.found: set[int] = set()
        self.false_positives = 0

    def judge(self, detection: Detection) -> None:
        origin = detection.frame.camera.placement(detection.frame.pose)[1]
        sight = (detection.position - origin) / np.linalg.norm(detection.position - origin)
        offsets = self.targets - origin
        misses = np.where(offsets @ sight > 0, np.linalg.norm(np.cross(offsets, sight), axis=1), np.inf)
        if misses.min(initial=np.inf) <= self._tolerance:
            self.found.add(int(misses.argmin()))
        else:
            self.false_positives += 1
