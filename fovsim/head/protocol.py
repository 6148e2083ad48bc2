"""What every head offers, and what the stack knows of recordings."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from fovsim.head.camera import Camera, Pose
from fovsim.head.rig import Rig
from fovsim.inputs.errors import HeadError, InputError


@dataclass(frozen=True, eq=False)
class Frame:
    """One exposure: uint8 RGB pixels that it owns, and the time and measured pose at mid-exposure."""

    image: np.ndarray
    time: float
    pan: float
    tilt: float
    yaw: float
    camera: Camera

    @property
    def pose(self) -> Pose:
        return Pose(self.pan, self.tilt, self.yaw)


class Head(Protocol):
    """Three cameras on a pan-tilt unit, on an optional turning base. Failures raise `HeadError`."""

    rig: Rig

    def move_to(self, pan: float, tilt: float, wait: bool = True) -> None:
        """Returns once settled, unless `wait` is false. A pose past the limits is refused."""

    def turn_to(self, yaw: float) -> None:
        """Turns the base the shorter way round, and returns once settled."""

    def pose(self) -> Pose:
        """The measured pose, now."""

    def grab(self, camera: str, resolution: tuple[int, int] | None = None) -> Frame:
        """A frame from "left", "right" or "tele" whose exposure began after this call."""

    def grab_stereo(self, resolution: tuple[int, int] | None = None) -> tuple[Frame, Frame]:
        """The left and right frames of one exposure."""

    def now(self) -> float:
        """Seconds on the head's clock."""

    def wait(self, seconds: float) -> None: ...

    def halt(self) -> None: ...

    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class ExposingHead(Head):
    """What fovsim's own heads share: the two grabs as one method, and the check of a wait."""

    def grab(self, camera: str, resolution: tuple[int, int] | None = None) -> Frame:
        return self._expose((camera,), resolution)[0]

    def grab_stereo(self, resolution: tuple[int, int] | None = None) -> tuple[Frame, Frame]:
        left, right = self._expose(("left", "right"), resolution)
        return left, right

    @abstractmethod
    def _expose(self, names: tuple[str, ...], resolution: tuple[int, int] | None) -> list[Frame]:
        """A frame from each named camera, all at one pose."""

    @staticmethod
    def _check_wait(seconds: float) -> None:
        if not 0 <= seconds < math.inf:
            raise HeadError(f"Cannot wait for {seconds} seconds.")


class RecordingEndedError(HeadError):
    """A replay has followed a run to the point where its recording was cut short."""


def is_recording(head: object) -> bool:
    return isinstance(head, str | Path) and Path(head).suffix.lower() == ".mcap"


def check_new_recording(path: str | Path, overwrite: bool = False) -> Path:
    if not is_recording(path):
        raise InputError(f"Cannot record to {path!s:.200}: give a file name that ends in .mcap.")
    path = Path(path)
    if path.is_dir() or (path.exists() and not overwrite):
        raise InputError(f"{path} exists already. Record to another name, or delete it (or add --force).")
    return path
