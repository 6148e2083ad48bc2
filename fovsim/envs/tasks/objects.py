"""Holzbach and Cheng's task: name the objects in a room, or find those that are given as targets."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track

from fovsim.envs.observations import numbers, picture
from fovsim.envs.recordings import MODEL, RecordedPicture, Replayed, Run, name_of
from fovsim.envs.settings import EnvSettings
from fovsim.envs.tasks.object_training import Training, cached_for_examples, cached_recognizer
from fovsim.envs.tasks.referees import NamingReferee, Referee, SignReferee, SurveyReferee
from fovsim.envs.tasks.surveyed import SurveyedTask
from fovsim.gaze.attention.objects import ObjectAttention
from fovsim.gaze.naming_codes import BeliefField
from fovsim.gaze.objects.examiner import Namer, ObjectExaminer
from fovsim.gaze.objects.framing import FramingExaminer, TargetAttention
from fovsim.gaze.objects.search import NamingSearch
from fovsim.head import Head
from fovsim.head.rig_file import find_head
from fovsim.head.source import HeadSource
from fovsim.inputs.errors import InputError, warn_once
from fovsim.sim.head import SimHead
from fovsim.sim.scenario.object_targets import gather_objects, meshes_of, with_objects
from fovsim.sim.scenario.schema import Scenario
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


def _is_emulated(head: Any) -> bool:
    if not isinstance(head, str | Path):
        return False
    rig_file = find_head(head)[1]
    return (rig_file.driver if rig_file else head) == "emulated"


class ObjectTask(SurveyedTask):
    defaults = {"scenario": "objects", "max_steps": 1000}  # noqa: RUF012
    takes = ("target", "truth", "recognizer", "training_rooms", "masks")
    observers = {"belief": numbers(_belief, len(BeliefField)), "mask": picture("mask", 1, _mask)}  # noqa: RUF012
    search_type = NamingSearch
    noun = "objects"

    def __init__(self, settings: EnvSettings, needs_model: bool = True) -> None:
        self._examples = {} if settings.target is None else gather_objects(settings.target)
        super().__init__(settings)
        run = settings.replayed.run if settings.replayed else Run()
        self.classes = run.classes or self.scenario.classes
        self.sought = tuple(self._examples) or (run.labels if run.task == self.name() else ())
        """The labels to report; if there are none, every class."""
        self._training = Training(
            self.scenario, settings.profile, settings.renderer, settings.training_rooms, settings.masks
        )
        if settings.recognizer is not None:
            self._use(settings.recognizer)
        elif needs_model and not self._examples:
            self._refuse_real_scenes()

    def load_scenario(self) -> Scenario:
        return with_objects(self.settings.scenario, self._examples)

    def prepare(self, source: HeadSource | None = None) -> None:
        settings, progress = self.settings, self.settings.progress or _bar_on_a_terminal
        self._world = source.truth if source else None
        self._warn_of_unsought(self.sought or self.classes)
        if self._world and not self.scenario.world:
            for label in sorted(set(self._examples) - set(self.scenario.classes)):
                warn_once(f"Nothing in this room is labelled '{label}'. Only a mesh can be put into one.")
        if settings.recognizer is not None:
            return
        is_all_placed = settings.head is None and not self.scenario.world
        if not self._examples or (is_all_placed and len(meshes_of(self._examples)) == len(self._examples)):
            self._use(cached_recognizer(self._training, settings.device, progress))
        else:
            self._use(cached_for_examples(self._examples, settings.profile, settings.device, progress))

    def attention(self) -> ObjectAttention:
        return TargetAttention(lambda: self.namer, self.settings.profile, self.settings.device)

    def examiner(self, head: Head) -> ObjectExaminer:
        kind = FramingExaminer if self.namer.needs_whole_objects else ObjectExaminer
        return kind(head, self.namer, self.settings.profile, self.settings.device)

    def referee(self, truth: GroundTruth | None) -> Referee | None:
        if self._survey:
            return SurveyReferee(self._survey, self.sought or self.namer.classes)
        if truth and truth.picture:
            return SignReferee(truth, leeway=0) if truth.knows_targets else None
        is_unlabelled = self.scenario.world and set(self.sought) - set(self.classes)
        return NamingReferee(truth, self.sought or self.classes) if truth and not is_unlabelled else None

    def summary(self, search: Any, referee: Any) -> dict[str, Any]:
        knows = isinstance(referee, NamingReferee)
        truths = map(referee.label_of, referee.subjects) if knows else [None] * len(search.answers)
        pairs = zip(truths, search.answers, strict=True)
        return {"answers": [{"truth": truth, "answer": answer} for truth, answer in pairs]}

    def _use(self, recognizer: Any) -> None:
        self.namer = Namer(recognizer, self.classes, self.settings.device, self.settings.masks, self.sought)

    def _refuse_real_scenes(self) -> None:
        """A model of simulated rooms would give their names to real things."""
        head = self.settings.head
        if self.scenario.is_picture or not (head is None or isinstance(head, SimHead) or _is_emulated(head)):
            raise InputError(
                f"Say which objects to find {'in this picture' if head is None else 'with this head'}: give "
                "--recognizer, with a model from 'fovsim train', or in a search --target, with a mesh or a "
                "folder of photographs. The default model knows only simulated rooms."
            )

    @classmethod
    def default_agent(cls, attention: Any, profile: str | None) -> str:
        return "recognize"

    def to_record(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        fields: dict[str, Any] = {
            "classes": self.classes,
            "labels": self.sought,
            "masks": self.settings.masks,
        }
        fields["picture"] = self.picture and RecordedPicture.of(self.picture)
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
