"""A task: what is sought, how a fixation is examined, and how reports are scored and summed up."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from fovsim.envs.observations import Observer
from fovsim.envs.recordings import Replayed, Run, name_of
from fovsim.envs.settings import DEFAULTS, EnvSettings
from fovsim.envs.tasks.referees import Referee
from fovsim.gaze.events import Detection, Samples
from fovsim.gaze.search import Examiner, Search
from fovsim.head import Head, Rig
from fovsim.head.camera import bearing
from fovsim.head.source import HeadSource
from fovsim.inputs.errors import InputError, unknown_name
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.scenario.samples import UNNAMED
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.truth import GroundTruth

TASKS = {
    "posters": "fovsim.envs.tasks.posters:PosterTask",
    "objects": "fovsim.envs.tasks.objects:ObjectTask",
    "find": "fovsim.envs.tasks.finding:FindTask",
    "track": "fovsim.envs.tasks.finding:TrackTask",
}


class Task(ABC):
    """An env makes one for each scenario. Only `examiner` is required, and only `referee` sees the truth."""

    defaults: ClassVar[Mapping[str, Any]] = {}
    """Settings that replace those of `EnvSettings`, such as `scenario` and `max_steps`."""
    takes: ClassVar[tuple[str, ...]] = ()
    """Which of the settings from `target` to `masks` it reads. The others are refused."""
    reward: ClassVar[Mapping[str, float]] = {}
    """Weights that replace the usual ones."""
    reset_options: ClassVar[tuple[str, ...]] = ()
    """Which keys `reset(options=...)` may hold. The others are refused."""
    options: Mapping[str, Any] = {}
    """Those given to this episode's reset. They are set before `begin`."""
    observers: ClassVar[Mapping[str, Observer]] = {}
    """Further keys that `observations` may ask for."""
    search_type: ClassVar[type[Search]] = Search
    noun: ClassVar[str] = "targets"
    sample: np.ndarray | None = None
    """An RGB picture of what is sought, for the attention, the candidates' likeness and the reports."""

    @property
    def samples(self) -> Samples:
        """Every picture of each label, for a task that has more than `sample`."""
        return {} if self.sample is None else {UNNAMED: [self.sample]}

    def __init__(self, settings: EnvSettings) -> None:
        """Runs before any device is opened, so this is the place to refuse bad settings."""
        self.settings = settings
        self.scenario = self.load_scenario()

    def load_scenario(self) -> Scenario:
        return load_scenario(self.settings.scenario)

    def prepare(self, source: HeadSource) -> None:  # noqa: B027
        """Runs once, after every setting has been checked: the place for slow work."""

    @classmethod
    def check_options(cls, options: Any) -> None:
        """Runs first at each reset, so a refusal leaves the running episode as it was."""
        if not isinstance(options, Mapping):
            raise InputError(f"A reset's options must be a mapping, not {options!r:.60}.")
        for name in options:
            if not cls.reset_options:
                raise InputError(f"The task '{cls.name()}' takes no reset options. Leave out {name!r}.")
            if name not in cls.reset_options:
                raise unknown_name("reset option", str(name), cls.reset_options)

    def begin(self, seed: int) -> None:  # noqa: B027
        """Runs at each reset, before `samples` is read and the examiner is made."""

    def attention(self) -> Any:
        """Used unless the settings name one. It may have any form that they take."""
        return "kalman"

    @abstractmethod
    def examiner(self, head: Head) -> Examiner:
        """A new one for each episode."""

    def referee(self, truth: GroundTruth | None) -> Referee | None:
        """A new one for each episode, or None to leave it unscored. A real room has no `truth`."""
        return None

    def is_over(self, search: Search) -> bool:
        """Whether the episode ends now, though the agent has not stopped. It must not read the truth."""
        return False

    @classmethod
    def usual_resolution(cls) -> tuple[int, int]:
        return cls.defaults.get("resolution", DEFAULTS["resolution"])

    def describe(self, detection: Detection, rig: Rig) -> dict[str, Any]:
        """Its entry in the episode's result."""
        label = {"label": detection.label} if detection.label else {}
        return {
            "time": detection.time,
            **place_of(detection.position, rig, detection.has_range),
            "score": float(detection.score),
            **label,
        }

    def summary(self, search: Search, referee: Referee | None) -> dict[str, Any]:
        """Further keys for the episode's result, with values that JSON can hold."""
        return {}

    @classmethod
    def default_agent(cls, attention: Any, profile: str | None) -> str:
        return "ranked"

    @classmethod
    def name(cls) -> str:
        """fovsim's own name for it, or else `module:name`."""
        path = str(name_of(cls))
        return next((name for name, own in TASKS.items() if own == path), path)

    def recording(self, **facts: Any) -> tuple[Run, dict[str, bytes]]:
        """What to store with a recording. `facts` are the fields of `Run` that the task does not know."""
        settings, (fields, files) = self.settings, self.to_record()
        facts |= {"profile": settings.profile, "device": settings.device}
        return Run(task=self.name(), attention=name_of(settings.attention), **fields, **facts), files

    def to_record(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The fields of a recording's `Run` that belong to the task, and the files that a replay needs."""
        return {}, {}

    @classmethod
    def recorded_settings(cls, replayed: Replayed, given: Mapping[str, Any]) -> dict[str, Any]:
        """What a recording says of the settings. Those that are `given` win, and None says nothing."""
        run = replayed.run
        if run.task != cls.name():
            return {"profile": run.profile}
        replayed.refuse_code(*(part for part in ("attention", "verifier", "recognizer") if part not in given))
        return {"profile": run.profile, "attention": run.attention}


def place_of(point: np.ndarray, rig: Rig, has_range: bool = True) -> dict[str, Any]:
    """As a result gives it. Results from a stereo rig always have a position, if only a guessed one."""
    azimuth, elevation = map(math.degrees, bearing(point - rig.pivot))
    return {
        "direction": {"azimuth_deg": azimuth, "elevation_deg": elevation},
        "position": point.tolist() if has_range or rig.right else None,
        "range": float(np.linalg.norm(point - rig.pivot)) if has_range else None,
    }
