"""What fovsim's own tasks share: a survey to score a real room, and pixels in a photograph or panorama."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from fovsim.envs.settings import EnvSettings
from fovsim.envs.tasks.base import Task
from fovsim.envs.tasks.referees import load_survey
from fovsim.gaze.events import Detection
from fovsim.head import Rig
from fovsim.inputs.errors import InputError, warn_once
from fovsim.sim.pictures.picture import Picture
from fovsim.sim.truth import GroundTruth


class SurveyedTask(Task):
    _world: GroundTruth | None = None
    """The source's, which `prepare` sets."""

    def __init__(self, settings: EnvSettings) -> None:
        if settings.head is None and settings.truth is not None:
            raise InputError(
                "A simulated room has its own ground truth. Give truth only together with a head."
            )
        self._survey = None if settings.truth is None else load_survey(settings.truth)
        super().__init__(settings)

    @property
    def picture(self) -> Picture | None:
        """Where this episode's world is one, or was when it was recorded."""
        if self._world:
            return self._world.picture
        recorded = self.settings.replayed.run.picture if self.settings.replayed else None
        return recorded.standing(Path(str(self.settings.head))) if recorded else None

    def describe(self, detection: Detection, rig: Rig) -> dict[str, Any]:
        eye = detection.frame.camera.placement(detection.frame.pose)[1]
        return super().describe(detection, rig) | self._in_picture(detection.position, eye)

    def _in_picture(self, point: np.ndarray, eye: np.ndarray) -> dict[str, Any]:
        if self.picture is None:
            return {}
        pixel = self.picture.pixel_of(point, eye)
        return {"pixel": None if pixel is None else pixel.round(1).tolist()}

    def _warn_of_unsought(self, labels: Collection[str]) -> None:
        surveyed = self._survey.targets if self._survey else ()
        if unsought := sorted({target.label for target in surveyed if target.label} - set(labels)):
            warn_once(
                f"{self.settings.truth}: no target is labelled {', '.join(unsought)}, so those do not "
                "count. If one should be, give it as LABEL=FILE."
            )
