"""Xu et al.'s task: find every sign that is the same as a sample."""

import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from fovsim.envs.recordings import RecordedPicture, Replayed, name_of
from fovsim.envs.settings import EnvSettings
from fovsim.envs.tasks.base import place_of
from fovsim.envs.tasks.referees import Referee, SignReferee, SurveyReferee
from fovsim.envs.tasks.surveyed import SurveyedTask
from fovsim.gaze.events import Detection
from fovsim.gaze.posters.evidence_examiner import examiner_for
from fovsim.gaze.posters.examiner import SignExaminer
from fovsim.gaze.posters.search import SignSearch
from fovsim.gaze.posters.verifiers import SampleError, make_verifier
from fovsim.gaze.presets import preset_for
from fovsim.gaze.search import Examiner, Search
from fovsim.head import Head, Rig
from fovsim.head.source import HeadSource
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import as_rgb
from fovsim.sim.effects.snapshot import snapshots_of
from fovsim.sim.scenario.loading import with_samples
from fovsim.sim.scenario.object_targets import meshes_of
from fovsim.sim.scenario.samples import UNNAMED, gather_samples, read_samples, sample_files
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.truth import GroundTruth


class PosterTask(SurveyedTask):
    takes = ("target", "truth", "verifier")
    search_type = SignSearch

    def __init__(self, settings: EnvSettings) -> None:
        self._given = {} if settings.target is None else gather_samples(settings.target)
        if meshes := meshes_of(self._given):
            raise InputError(
                f"target: {next(iter(meshes.values()))} is a mesh, and this agent or env seeks flat signs. "
                "Use the agent 'recognize' or the env fovsim/Recognize-v0."
            )
        if settings.head is None and sample_files(self._given) is None:
            raise InputError("In simulation, give the target as the path of an image file.")
        self._samples = read_samples(self._given)
        super().__init__(settings)

    @property
    def samples(self) -> dict[str, list[np.ndarray]]:
        return self._samples

    def load_scenario(self) -> Scenario:
        if (own := super().load_scenario()).signage:
            raise InputError(
                f"{own.name} draws a new target for each episode. Choose the task 'find' or 'track'."
            )
        files = sample_files(self._given)
        return with_samples(self.settings.scenario, files) if files else own

    def prepare(self, source: HeadSource) -> None:
        scenario = source.scenario
        sources: Mapping[str, Sequence[Any]] = self._given
        if scenario and not sources:
            self._samples = read_samples(sources := scenario.samples)
        elif (
            scenario and scenario.all_targets and list(sources) == [UNNAMED]
        ):  # bare pixels, on emulated devices
            self._samples = {scenario.all_targets[0].name: self._samples[UNNAMED]}
        self._world = source.truth
        self._warn_of_unsought(self.samples)
        self._sources, self._originals = sources, dict(self._samples)
        self._snapshots = scenario if scenario and scenario.snapshot else None
        self._learn_samples()

    def begin(self, seed: int) -> None:
        if self._snapshots:  # in place, for whoever holds `samples`
            self._samples.update(snapshots_of(self._originals, self._snapshots, seed))
            self._learn_samples()

    def _learn_samples(self) -> None:
        settings = self.settings
        self.sample = next((pictures[0] for pictures in self._samples.values()), None)
        try:
            self.verify = make_verifier(settings.verifier, self.samples, settings.profile, settings.device)
        except SampleError as error:
            given = self._sources.get(error.label, [None])[error.index]
            name = given if isinstance(given, Path) else f"Sample {error.index + 1} of '{error.label}'"
            raise InputError(f"{name}: {error}") from None

    def examiner(self, head: Head) -> Examiner:
        return examiner_for(head, self.verify, preset_for(self.settings.profile))

    def referee(self, truth: GroundTruth | None) -> Referee | None:
        if self._survey:
            return SurveyReferee(self._survey, self.samples)
        if truth is None or not truth.knows_targets:
            return None
        return SignReferee(truth, leeway=math.hypot(*self.scenario.rig.camera("tele").fov) / 2)

    def describe(self, detection: Detection, rig: Rig) -> dict[str, Any]:
        seen = {"label": detection.label, "visible": float(detection.visible)}
        return super().describe(detection, rig) | seen

    def summary(self, search: Search, referee: Referee | None) -> dict[str, Any]:
        rig, examiner = search.head.rig, search.examiner

        def place(point: np.ndarray) -> dict[str, Any]:
            return place_of(point, rig, has_range=bool(rig.right)) | self._in_picture(point, rig.pivot)

        misses = examiner.near_misses if isinstance(examiner, SignExaminer) else []
        return {
            "near_misses": [{"label": m.label, **place(m.position), "reason": m.reason} for m in misses],
            "out_of_reach": [place(point) for point in search.out_of_reach],
        }

    @classmethod
    def default_agent(cls, attention: Any, profile: str | None) -> str:
        """The predictive policy reads scores as probabilities, which other attentions do not give."""
        return "kalman" if profile == "paper" or attention not in (None, "predictive") else "predictive"

    def to_record(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        pictures = [(label, pixels) for label, samples in self.samples.items() for pixels in samples]
        fields = {
            "verifier": name_of(self.settings.verifier),
            "labels": [label for label, _ in pictures],
            "picture": self.picture and RecordedPicture.of(self.picture),
        }
        return fields, {_sample_name(index): _as_png(pixels) for index, (_, pixels) in enumerate(pictures)}

    @classmethod
    def recorded_settings(cls, replayed: Replayed, given: Mapping[str, Any]) -> dict[str, Any]:
        recorded = super().recorded_settings(replayed, given)
        if "target" not in given and replayed.file(_sample_name(0)):
            samples = recorded["target"] = {}
            for index, label in enumerate(replayed.run.labels or (UNNAMED,)):
                data = replayed.file(_sample_name(index)) or b""
                samples.setdefault(label, []).append(_from_png(data, replayed.path))
        return recorded


def _sample_name(index: int) -> str:
    return f"sample.{index + 1}.png" if index else "sample.png"


def _as_png(pixels: np.ndarray) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()


def _from_png(data: bytes, source: object) -> np.ndarray:
    try:
        return as_rgb(Image.open(io.BytesIO(data), formats=["PNG"]))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise InputError(f"{source}: its sample is not a readable picture. Give one with --target.") from None
