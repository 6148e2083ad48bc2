"""Xu et al.'s task: find every poster that is the same as a sample."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from fovsim.envs.recordings import Replayed, name_of
from fovsim.envs.settings import EnvSettings
from fovsim.envs.tasks.base import Task
from fovsim.envs.tasks.referees import Referee, ShareReferee, SurveyReferee, load_survey
from fovsim.gaze.posters.examiner import SignExaminer
from fovsim.gaze.posters.verifiers import make_verifier
from fovsim.gaze.presets import preset_for
from fovsim.gaze.search import Examiner
from fovsim.head import Head
from fovsim.head.source import HeadSource
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import as_rgb
from fovsim.sim.scenario.loading import load_scenario, with_samples
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.truth import GroundTruth

SAMPLE = "sample.png"


class PosterTask(Task):
    takes = ("target", "truth", "verifier")

    def __init__(self, settings: EnvSettings) -> None:
        if settings.head is None and settings.truth is not None:
            raise InputError(
                "A simulated room has its own ground truth. Give truth only together with a head."
            )
        if settings.head is None and not isinstance(settings.target, str | Path | None):
            raise InputError("In simulation, give the target as the path of an image file.")
        self._survey = None if settings.truth is None else load_survey(settings.truth)
        super().__init__(settings)

    def load_scenario(self) -> Scenario:
        if isinstance(target := self.settings.target, str | Path):
            return load_scenario(with_samples(self.settings.scenario, {Path(target).stem: [Path(target)]}))
        return super().load_scenario()

    def prepare(self, source: HeadSource) -> None:
        settings, picture = self.settings, self.settings.target
        if picture is None and source.scenario and source.scenario.samples:
            picture = next(iter(source.scenario.samples.values()))[0]
        self.sample = None if picture is None else as_rgb(picture)
        try:
            self.verify = make_verifier(settings.verifier, self.samples, settings.profile, settings.device)
        except InputError as error:
            if settings.verifier == "sift" and isinstance(
                picture, str | Path
            ):  # it was given only the pixels
                raise InputError(f"{picture}: {error}") from None
            raise

    def examiner(self, head: Head) -> Examiner:
        return SignExaminer(head, self.verify, preset_for(self.settings.profile))

    def referee(self, truth: GroundTruth | None) -> Referee | None:
        if self._survey:
            return SurveyReferee(self._survey)
        return ShareReferee(truth, truth.bodies("target")) if truth and truth.knows_targets else None

    @classmethod
    def default_agent(cls, attention: Any, profile: str | None) -> str:
        """The predictive policy reads scores as probabilities, which other attentions do not give."""
        return "kalman" if profile == "paper" or attention not in (None, "predictive") else "predictive"

    def to_record(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        files = {} if self.sample is None else {SAMPLE: _as_png(self.sample)}
        return {"verifier": name_of(self.settings.verifier)}, files

    @classmethod
    def recorded_settings(cls, replayed: Replayed, given: Mapping[str, Any]) -> dict[str, Any]:
        recorded = super().recorded_settings(replayed, given)
        if "target" not in given and (data := replayed.file(SAMPLE)):
            recorded["target"] = _from_png(data, replayed.path)
        return recorded


def _as_png(pixels: np.ndarray) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()


def _from_png(data: bytes, source: object) -> np.ndarray:
    try:
        return as_rgb(Image.open(io.BytesIO(data), formats=["PNG"]))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise InputError(f"{source}: its sample is not a readable picture. Give one with --target.") from None
