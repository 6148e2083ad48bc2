"""What an env stores with a recording of its head, and what it takes back when it replays one."""

import io
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import cv2
import numpy as np
from PIL import Image
from pydantic import Field

from fovsim.gaze.attention.choice import ATTENTIONS
from fovsim.head import Head
from fovsim.head.protocol import check_new_recording, is_recording
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import as_rgb
from fovsim.inputs.plugins import find_plugin
from fovsim.inputs.settings import Settings, validate

SAMPLE, MODEL = "sample.png", "recognizer.npz"
_OWN_PARTS = {"attention": ATTENTIONS, "verifier": ("sift",), "recognizer": (MODEL,)}
"""The only names that a recording may choose. Any other is the user's code, and is never looked up."""


class Run(Settings):
    """None stands for the env's default, or for what the recorder was not told."""

    task: Literal["posters", "objects"] | None = None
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

    def own(self, part: str) -> str | None:
        """The name of that part, if it is one of fovsim's."""
        return name if (name := getattr(self, part)) in _OWN_PARTS[part] else None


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
    if part is None or isinstance(part, str):
        return part
    named = part if hasattr(part, "__qualname__") else type(part)
    return f"{named.__module__}:{named.__qualname__}"


def sample_file(pixels: np.ndarray) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()


def model_file(recognizer: Any) -> bytes:
    with TemporaryDirectory() as folder:
        recognizer.save(Path(folder, MODEL))
        return Path(folder, MODEL).read_bytes()


def recorded_run(head: object) -> Run | None:
    """None unless the head is a recording."""
    return _open(head)[1] if is_recording(head) else None


def with_recorded_options(task: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """An env's options. If its head is a recording, that gives what the stack had and these leave open."""
    if not is_recording(head := options.get("head")):
        return dict(options)
    recording, run = _open(head)
    given = {name: value for name, value in options.items() if value is not None}
    stored: dict[str, Any] = {"profile": run.profile}
    if run.task == task:
        for part in _OWN_PARTS.keys() - given.keys():
            if getattr(run, part) and not run.own(part):
                raise InputError(
                    f"{head}: was recorded with the {part} {getattr(run, part)!r:.100}. A recording cannot "
                    f"name code to run, so give the {part} yourself (--{part})."
                )
        stored["attention"] = run.own("attention")
    if task == "posters" and "target" not in given and (data := recording.file(SAMPLE)):
        stored["target"] = _sample_from(data, head)
    if task == run.task == "objects":
        stored["masks"] = run.masks
        if "recognizer" not in given:
            stored["recognizer"] = _model_from(recording.file(MODEL), given.get("device", "cpu"), head)
    return {**options, **{name: value for name, value in stored.items() if value is not None}, **given}


def _open(head: object) -> tuple[Any, Run]:
    recording = find_plugin("head", "recorded")(rig_file=head)
    known = {name: value for name, value in recording.settings.items() if name in Run.model_fields}
    return recording, validate(Run, known, head)


def _sample_from(data: bytes, source: object) -> np.ndarray:
    try:
        return as_rgb(Image.open(io.BytesIO(data), formats=["PNG"]))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise InputError(f"{source}: its sample is not a readable picture. Give one with --target.") from None


def _model_from(data: bytes | None, device: str, source: object) -> Any:
    from fovsim.vision.recognition.recognizer import Recognizer  # scikit-learn is slow to import

    with TemporaryDirectory() as folder:
        path = Path(folder, MODEL)
        path.write_bytes(data or b"")
        try:
            return Recognizer.load(path, device)
        except InputError as error:
            raise InputError(str(error).replace(str(path), f"{source}: its recognizer")) from None
