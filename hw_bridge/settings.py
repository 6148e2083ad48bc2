"""The `hardware` section of a rig file."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from fovsim.head import Rig
from fovsim.inputs.yaml_files import Settings
from hw_bridge.cameras.device import Stream
from hw_bridge.dc1394.settings import FireWireSettings
from hw_bridge.genicam.camera import GenICamSettings
from hw_bridge.opencv.camera import OpenCvSettings
from hw_bridge.ptu.settings import PtuSettings

AnyCamera = FireWireSettings | GenICamSettings | OpenCvSettings
_Camera = Annotated[AnyCamera, Field(discriminator="driver")]


class BaseSettings(Settings):
    driver: str = Field(pattern=r"^[^:]+$")
    """An entry point of the group `fovsim.bases`. It is called with `options`, and gives a `TurningBase`."""
    options: dict[str, Any] = Field(default_factory=dict)


class Hardware(Settings):
    ptu: PtuSettings
    stereo: _Camera | None = None
    """One device with two eyes, in place of `left` and `right`."""
    left: _Camera | None = None
    right: _Camera | None = None
    tele: _Camera
    base: BaseSettings | None = None

    @model_validator(mode="after")
    def _check_two_eyes(self) -> Self:
        if (bool(self.left), bool(self.right)) != (not self.stereo,) * 2:
            raise ValueError("give either 'stereo', or both 'left' and 'right'")
        return self

    def cameras(self, rig: Rig) -> list[tuple[AnyCamera, Stream]]:
        specs = {"stereo": rig.left, "left": rig.left, "right": rig.right, "tele": rig.tele}
        return [
            (settings, Stream(name, spec.resolution, rig.frame_rate))
            for name, spec in specs.items()
            if (settings := getattr(self, name))
        ]
