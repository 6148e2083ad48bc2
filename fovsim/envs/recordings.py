"""What an env stores with a recording of its head, and what it takes back when it replays one."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from fovsim.gaze.attention.choice import ATTENTIONS
from fovsim.head import Head
from fovsim.head.protocol import check_new_recording, is_recording
from fovsim.inputs.errors import InputError
from fovsim.inputs.plugins import find_plugin
from fovsim.inputs.settings import Settings, validate
from fovsim.sim.pictures.picture import Panorama, Photograph, Picture
from fovsim.sim.pictures.relief import RELIEF_SHAPE
from fovsim.sim.scenario.fields import MAX_SAMPLES, Label
from fovsim.sim.scenario.targets import MAX_TARGETS
from fovsim.sim.world.stance import Stance

MODEL = "recognizer.npz"
_OWN_PARTS = {
    "task": ("posters", "objects", "find", "track"),
    "attention": ATTENTIONS,
    "verifier": ("sift",),
    "recognizer": (MODEL,),
}
"""The only names that a recording may choose. Any other is the user's code, and is never looked up."""


class RecordedPicture(Settings):
    """Where a photograph or panorama stood, so that a replay can give its detections' pixels."""

    size: tuple[PositiveInt, PositiveInt]
    distance: PositiveFloat
    pivot_height: float
    fov: float | None = Field(default=None, gt=0, lt=math.pi)
    """None for a panorama."""
    yaw: float = 0.0
    has_relief: bool = False

    @classmethod
    def of(cls, picture: Picture) -> "RecordedPicture":
        own: dict[str, Any] = {"fov": picture.fov} if isinstance(picture, Photograph) else {}
        if isinstance(picture, Panorama):
            own = {"yaw": picture.yaw, "has_relief": picture.relief is not None}
        return cls(size=picture.size, distance=picture.distance, pivot_height=picture.pivot_height, **own)

    def standing(self, recording: Path) -> Picture:
        """Without its pixels or its relief's shape, which are not recorded."""
        place = recording, *self.size, self.distance, self.pivot_height
        relief = np.full(RELIEF_SHAPE, self.distance) if self.has_relief else None
        return Photograph(*place, self.fov) if self.fov else Panorama(*place, self.yaw, relief)


class Run(Settings):
    """None stands for the env's default, or for what the recorder was not told."""

    task: str | None = None
    scenario: str | None = Field(default=None, max_length=1000)
    agent: str | None = None
    seed: int | None = Field(default=None, ge=0)
    profile: str | None = None
    device: str | None = None
    max_steps: int | None = Field(default=None, ge=1)
    attention: str | None = None
    verifier: str | None = None
    recognizer: str | None = None
    masks: bool | None = None
    classes: tuple[str, ...] = ()
    labels: tuple[Label, ...] = Field(default=(), max_length=MAX_TARGETS * MAX_SAMPLES)
    """One for each stored sample of a sign, or for each object that was sought."""
    picture: RecordedPicture | None = None
    stance: Stance = Stance()


@dataclass(frozen=True)
class Replayed:
    """A recording that serves as the head."""

    path: object
    run: Run
    file: Callable[[str], bytes | None]

    def refuse_code(self, *parts: str) -> None:
        for part in parts:
            if (name := getattr(self.run, part)) and name not in _OWN_PARTS[part]:
                raise InputError(
                    f"{self.path}: was recorded with the {part} {name!r:.100}. A recording cannot "
                    f"name code to run, so give the {part} yourself (--{part})."
                )


class EpisodeFiles:
    """One recording for each episode: run.mcap, then run.2.mcap and so on, passing over names in use."""

    def __init__(self, path: str | Path, overwrite: bool, head: object) -> None:
        self._first, self._overwrite = check_new_recording(path, overwrite).absolute(), overwrite
        if is_recording(head) and self._first.resolve() == Path(str(head)).resolve():
            raise InputError(f"{path} is being replayed. Record to another name.")
        self._recorder_type = find_plugin("recorder", "mcap")
        self._numbers = count(2)
        self._has_begun = False

    def record(self, head: Head, run: Run, files: Mapping[str, bytes]) -> Any:
        path, overwrite = self._first, self._overwrite and not self._has_begun
        if self._has_begun:
            path = first_unused(path, self._numbers)
        recorder = self._recorder_type(head, path, run.model_dump(exclude_defaults=True), files, overwrite)
        self._has_begun = True
        return recorder


def first_unused(path: Path, numbers: Iterator[int]) -> Path:
    """Number 1 is run.mcap, 2 is run.2.mcap, and so on."""
    names = (path if number == 1 else path.with_stem(f"{path.stem}.{number}") for number in numbers)
    return next(name for name in names if not name.exists())


def name_of(part: Any) -> str | None:
    """A choice of attention, verifier, recogniser or agent, in words."""
    if part is None or isinstance(part, str | Path):
        return None if part is None else str(part)
    named = part if hasattr(part, "__qualname__") else type(part)
    return f"{named.__module__}:{named.__qualname__}"


def open_replayed(head: object) -> Replayed | None:
    """None unless the head is a recording."""
    if not is_recording(head):
        return None
    recording = find_plugin("head", "recorded")(rig_file=head)
    known = {name: value for name, value in recording.settings.items() if name in Run.model_fields}
    return Replayed(head, validate(Run, known, head), recording.file)


def recorded_run(head: object) -> Run | None:
    replayed = open_replayed(head)
    return replayed.run if replayed else None


def first_seed(seed: int | None, head: object) -> int:
    """A command's seed: the one given, else a recording's, else 0."""
    run = recorded_run(head) if seed is None else None
    return (run.seed if run else seed) or 0
