"""What the rig file says of every pan-tilt unit."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from fovsim.inputs.settings import Settings


class MountSettings(Settings):
    KEY: ClassVar[str]
    """Its name in the `hardware` section."""
    pan_sign: Literal[1, -1] = 1
    """1 if the unit's positive pan turns the cameras left."""
    tilt_sign: Literal[1, -1] = 1
    """1 if its positive tilt looks up."""
    pan_zero_deg: float = Field(default=0, ge=-180, le=180)
    """The unit's own angle when the cameras face forward."""
    tilt_zero_deg: float = Field(default=0, ge=-90, le=90)


class SupervisedSettings(MountSettings):
    tolerance_deg: float = Field(default=1, gt=0, le=20)
    """How far from its goal an axis may stop. Frames carry the measured angles, not the goal."""
    jitter_deg: float = Field(default=0.1, ge=0, le=5)
    """How much the readings of an axis at rest may differ."""


class OwnMotorsSettings(SupervisedSettings):
    KEY = "motors"
    driver: str | None = Field(default=None, pattern=r"^[^:]+$")
    """An entry point of the group `fovsim.motors`. It is called with `options`, and gives `Motors`."""
    options: dict[str, Any] = Field(default_factory=dict)
