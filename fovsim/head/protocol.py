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
    """A wide and a narrow view, a pan-tilt unit, and perhaps a turning base. Failures raise `HeadError`.

    `grab_stereo` is needed only if the rig has a `right` camera; `zoom_to` and `zoom` only with a `zoom`.
    """

    rig: Rig

    def move_to(self, pan: float, tilt: float, wait: bool = True) -> None:
        """Returns once settled, unless `wait` is false. A pose past the limits is refused."""

    def turn_to(self, yaw: float) -> None:
        """Turns the base the shorter way round, and returns once settled."""

    def pose(self) -> Pose:
        """The measured pose, now."""

    def zoom_to(self, fov: float, wait: bool = True) -> None:
        """Sets the telephoto's field, in radians across. One past the zoom's limits is refused."""
        raise HeadError("Cannot zoom: this head has no zoom.")

    def zoom(self) -> float:
        """The measured field of the telephoto's lens, now."""
        return self.rig.camera("tele").fov[0]

    def grab(self, camera: str, resolution: tuple[int, int] | None = None) -> Frame:
        """A frame from "left", "right" or "tele" whose exposure began after this call.

        A zoom first comes to rest: for "tele" at the field last set, and for "left" at its widest.
        """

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
    """What fovsim's own heads share: the two grabs as one method, each view's zoom, and checking a wait."""

    _tele_field: float | None = None

    def zoom_to(self, fov: float, wait: bool = True) -> None:
        self._tele_field = self.rig.check_zoom(fov)
        self._move_zoom(self._tele_field, wait)

    def grab(self, camera: str, resolution: tuple[int, int] | None = None) -> Frame:
        if self.rig.has_zoom(camera):
            self._move_zoom(self._field_of(camera), wait=True)
        return self._expose((camera,), resolution)[0]

    def grab_stereo(self, resolution: tuple[int, int] | None = None) -> tuple[Frame, Frame]:
        left, right = self._expose(("left", "right"), resolution)
        return left, right

    @abstractmethod
    def _expose(self, names: tuple[str, ...], resolution: tuple[int, int] | None) -> list[Frame]:
        """A frame from each named camera, all at one pose. Any zoom is where they need it."""

    def _move_zoom(self, fov: float, wait: bool) -> None:
        """For a head with a zoom. The lens may be there already, or on its way."""
        raise HeadError("This head cannot drive the rig's zoom. Remove 'zoom' from the rig.")

    def _field_of(self, camera: str) -> float:
        return self.rig.check_zoom((camera == "tele" and self._tele_field) or self.rig.camera(camera).fov[0])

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
