"""Holzbach and Cheng's task: name the objects in a room."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track

from fovsim.envs.observations import numbers, picture
from fovsim.envs.recordings import MODEL, Replayed, name_of
from fovsim.envs.settings import EnvSettings
from fovsim.envs.tasks.base import Task
from fovsim.envs.tasks.object_training import Training, cached_recognizer
from fovsim.envs.tasks.referees import NamingReferee
from fovsim.gaze.attention.objects import ObjectAttention
from fovsim.gaze.naming_codes import BeliefField
from fovsim.gaze.objects.examiner import Namer, ObjectExaminer
from fovsim.gaze.objects.search import NamingSearch
from fovsim.head import Head
from fovsim.head.source import HeadSource
from fovsim.inputs.errors import InputError
from fovsim.sim.truth import GroundTruth
from fovsim.vision.belief import PATIENCE, UNKNOWN
from fovsim.vision.recognition.recognizer import Recognizer


def _belief(env: Any) -> list[float]:
    naming = env.search.open
    if naming is None:
        return [0] * len(BeliefField)
    decided = naming.verdict not in (None, UNKNOWN), naming.verdict == UNKNOWN
    frames, is_tele = naming.attempts / PATIENCE, naming.sighting.camera == "tele"
    return [1, *decided, naming.match.score, naming.match.found, frames, is_tele, naming.can_retry]


def _mask(env: Any, size: tuple[int, int]) -> np.ndarray | None:
    naming = env.search.fixation
    return naming.sighting.mask * np.uint8(255) if naming else None


def _bar_on_a_terminal(steps: range, stage: str) -> Any:
    console = Console(stderr=True)
    return track(steps, stage, console=console) if console.is_terminal else steps


class ObjectTask(Task):
    defaults = {"scenario": "objects", "max_steps": 1000}  # noqa: RUF012
    takes = ("recognizer", "training_rooms", "masks")
    observers = {"belief": numbers(_belief, len(BeliefField)), "mask": picture("mask", 1, _mask)}  # noqa: RUF012
    search_type = NamingSearch
    noun = "objects"

    def __init__(self, settings: EnvSettings) -> None:
        super().__init__(settings)
        self.classes = (settings.replayed and settings.replayed.run.classes) or self.scenario.classes
        self._training = Training(
            self.scenario, settings.profile, settings.renderer, settings.training_rooms, settings.masks
        )
        if settings.recognizer is not None:
            self.namer = Namer(settings.recognizer, self.classes, settings.device, settings.masks)

    def prepare(self, source: HeadSource | None = None) -> None:
        if (settings := self.settings).recognizer is None:
            model = cached_recognizer(
                self._training, settings.device, settings.progress or _bar_on_a_terminal
            )
            self.namer = Namer(model, (), settings.device, settings.masks)

    def attention(self) -> ObjectAttention:
        return ObjectAttention(self.settings.profile, self.settings.device)

    def examiner(self, head: Head) -> ObjectExaminer:
        return ObjectExaminer(head, self.namer, self.settings.profile, self.settings.device)

    def referee(self, truth: GroundTruth | None) -> NamingReferee | None:
        return NamingReferee(truth, self.classes) if truth else None

    def summary(self, search: Any, referee: Any) -> dict[str, Any]:
        truths = map(referee.label_of, referee.subjects) if referee else [None] * len(search.answers)
        pairs = zip(truths, search.answers, strict=True)
        return {"answers": [{"truth": truth, "answer": answer} for truth, answer in pairs]}

    @classmethod
    def default_agent(cls, attention: Any, profile: str | None) -> str:
        return "recognize"

    def to_record(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        fields = {"classes": self.classes, "masks": self.settings.masks}
        if type(self.namer.model) is not Recognizer:
            return {**fields, "recognizer": name_of(self.settings.recognizer)}, {}
        with TemporaryDirectory() as folder:
            self.namer.model.save(Path(folder, MODEL))
            return {**fields, "recognizer": MODEL}, {MODEL: Path(folder, MODEL).read_bytes()}

    @classmethod
    def recorded_settings(cls, replayed: Replayed, given: Mapping[str, Any]) -> dict[str, Any]:
        recorded = super().recorded_settings(replayed, given)
        if replayed.run.task == cls.name():
            recorded["masks"] = replayed.run.masks
            if "recognizer" not in given:
                recorded["recognizer"] = _recorded_model(replayed, given.get("device", "cpu"))
        return recorded


def _recorded_model(replayed: Replayed, device: str) -> Recognizer:
    with TemporaryDirectory() as folder:
        path = Path(folder, MODEL)
        path.write_bytes(replayed.file(MODEL) or b"")
        try:
            return Recognizer.load(path, device)
        except InputError as error:
            raise InputError(str(error).replace(str(path), f"{replayed.path}: its recognizer")) from None
