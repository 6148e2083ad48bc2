"""What the rig file says of every pan-tilt unit."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from fovsim.head import Rig
from fovsim.inputs.settings import Settings

ZOOM_TOLERANCE = 0.02
"""How far from its goal a lens may stop, as a share of the magnification."""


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

    def misfit(self, rig: Rig) -> str | None:
        """What the rest of the rig file lacks for this unit."""
        return None


class SupervisedSettings(MountSettings):
    tolerance_deg: float = Field(default=1, gt=0, le=20)
    """How far from its goal an axis may stop. Frames carry the measured angles, not the goal."""
    jitter_deg: float = Field(default=0.1, ge=0, le=5)
    """How much the readings of an axis at rest may differ."""


class LineSettings(SupervisedSettings):
    port: str
    baud: int
    reply_seconds: float = Field(default=0.3, ge=0.02, le=10)
    recovery_seconds: float = Field(default=3, ge=0.1, le=120)
    """How long one exchange is retried."""


class OwnMotorsSettings(SupervisedSettings):
    KEY = "motors"
    driver: str | None = Field(default=None, pattern=r"^[^:]+$")
    """An entry point of the group `fovsim.motors`. It is called with `options`, and gives `Motors`."""
    options: dict[str, Any] = Field(default_factory=dict)
