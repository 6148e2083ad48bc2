"""What every camera driver offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

import numpy as np
from pydantic import Field

from fovsim.inputs.settings import Settings
from hw_bridge.cameras.bayer import Tile, demosaic
from hw_bridge.clock import Clock


class CameraSettings(Settings):
    NAMED_BY: ClassVar[tuple[str, ...]]
    """The keys that tell one camera from another."""
    swap_eyes: bool = False
    timeout_seconds: float = Field(default=2, ge=0.05, le=60)
    """For one frame to arrive."""


class MosaicCameraSettings(CameraSettings):
    bayer: Tile | None = None
    """Overrides the tile that the camera reports."""


@dataclass(frozen=True)
class Stream:
    """What the rig needs from one device."""

    name: str
    """Its key in the rig file's `hardware` section."""
    size: tuple[int, int]
    """Of one eye."""
    frame_rate: float

    @property
    def eyes(self) -> int:
        return 2 if self.name == "stereo" else 1


@dataclass(frozen=True, eq=False)
class Shot:
    """One exposure, as delivered: a mosaic or an RGB picture per eye, left first."""

    eyes: list[np.ndarray]
    tile: str | None
    """None for RGB."""
    time: float
    """The middle of the exposure on the driver's clock, as well as it is known."""

    def rgb(self, eye: int = 0) -> np.ndarray:
        return demosaic(self.eyes[eye], self.tile) if self.tile else np.ascontiguousarray(self.eyes[eye])


class CameraDevice(ABC):
    def __init__(self, settings: CameraSettings, stream: Stream, clock: Clock) -> None:
        self.settings, self.stream, self.clock = settings, stream, clock
        self.size, self.frame_rate = stream.size, stream.frame_rate
        """What it delivers. A larger picture than the stream's shows the same field, and is scaled down."""

    @abstractmethod
    def shots(self) -> Iterator[Shot]:
        """Successive exposures, all begun after the first is asked for. Each comes in time, or raises."""

    @abstractmethod
    def close(self) -> None: ...

    def grab(self, count: int = 1) -> list[Shot]:
        return list(islice(self.shots(), count))

    def _shot(self, pictures: list[np.ndarray], tile: str | None, time: float) -> Shot:
        """A stereo camera that sends one picture has its eyes side by side."""
        eyes = pictures[: self.stream.eyes]
        if len(eyes) < self.stream.eyes:
            eyes = np.array_split(eyes[0], 2, axis=1)
        return Shot(eyes[::-1] if self.settings.swap_eyes else eyes, tile, time)
