"""What varies between episodes besides the room itself. By default nothing does."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from fovsim.head import Camera
from fovsim.head.camera import Vector
from fovsim.head.rig import CAMERA_NAMES
from fovsim.inputs.settings import Settings
from fovsim.sim.scenario.fields import range_of

_NoiseFactors: Any = range_of(float, 0, 30)
_UpToFive: Any = range_of(float, 0, 5)


class Motion(Settings):
    """Posters slide to and fro along their wall."""

    speed: _UpToFive = 0
    """Metres per second, drawn for each poster."""
    travel: float = Field(default=0.3, ge=0.001, le=30)
    """Metres either way from where it was hung."""
    share: float = Field(default=1, ge=0, le=1)
    """Each poster's chance of moving."""


class Randomisation(Settings):
    noise: _NoiseFactors = 1
    """Multiplies the sensor's shot and read noise."""
    mounting_error_deg: float = Field(default=0, ge=0, le=10)
    """The most by which each camera is turned, about each axis, from where the rig says it points."""
    focal_error: float = Field(default=0, ge=0, le=0.2)
    """The most by which each focal length is off, as a share."""
    latency_seconds: _UpToFive = 0
    """Before a motor starts, and before a frame arrives."""
    backlash_deg: _UpToFive = 0
    """The play of the pan and of the tilt gear, which the encoders do not see."""
    moving_targets: Motion = Motion()
    moving_distractors: Motion = Motion()


@dataclass(frozen=True)
class CameraError:
    rotation: Vector
    zoom: float

    def applied_to(self, camera: Camera) -> Camera:
        left, up, roll = (sum(angles) for angles in zip(camera.rotation, self.rotation, strict=True))
        return replace(camera, rotation=(left, up, roll), fx=camera.fx * self.zoom, fy=camera.fy * self.zoom)


@dataclass(frozen=True)
class Faults:
    """One episode's head, in seconds and radians. Nothing above the head is told of these."""

    noise: float = 1.0
    latency: float = 0.0
    backlash: tuple[float, ...] = (0.0, 0.0)
    cameras: dict[str, CameraError] = field(default_factory=dict)


FAULT_DRAWS = 4 + 4 * len(CAMERA_NAMES)


class FaultTable(NamedTuple):
    """A row for each head. `turns` are (heads, cameras, 3), and `zooms` (heads, cameras)."""

    noise: np.ndarray
    latency: np.ndarray
    backlash: np.ndarray
    turns: np.ndarray
    zooms: np.ndarray


def fault_draws(seed: int) -> np.ndarray:
    """Every draw is always made, so that turning one fault on leaves the others as they were."""
    return np.random.default_rng([seed, 1]).random(FAULT_DRAWS)


def tabulate_faults(spec: Randomisation, draws: np.ndarray) -> FaultTable:
    """From (heads, FAULT_DRAWS) numbers between 0 and 1."""
    least, most = np.transpose([spec.noise, spec.latency_seconds, spec.backlash_deg, spec.backlash_deg])
    ranged, signed = least + (most - least) * draws[:, :4], 2 * draws[:, 4:] - 1
    cameras = len(CAMERA_NAMES)
    turns = signed[:, :-cameras].reshape(-1, cameras, 3) * np.radians(spec.mounting_error_deg)
    zooms = 1 + signed[:, -cameras:] * spec.focal_error
    return FaultTable(ranged[:, 0], ranged[:, 1], np.radians(ranged[:, 2:]), turns, zooms)


def draw_faults(spec: Randomisation, seed: int) -> Faults:
    table = tabulate_faults(spec, fault_draws(seed)[None])
    noise, latency, backlash, turns, zooms = (column[0].tolist() for column in table)
    cameras = {
        name: CameraError(tuple(turn), zoom)
        for name, turn, zoom in zip(CAMERA_NAMES, turns, zooms, strict=True)
        if any(turn) or zoom != 1
    }
    return Faults(noise, latency, tuple(backlash), cameras)
