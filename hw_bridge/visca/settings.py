"""The `hardware.visca` section of a rig file."""

import re
from itertools import pairwise
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from fovsim.head import Rig
from fovsim.head.zoom import magnification
from hw_bridge.motors.settings import ZOOM_TOLERANCE, LineSettings
from hw_bridge.ports import SERIAL_DEVICE

USUAL_PORTS = {"sony": 52381, "udp": 1259, "tcp": 5678}
_URL = re.compile(r"(sony|udp|tcp)://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?/?", re.IGNORECASE)
ZoomPoint = tuple[Annotated[float, Field(ge=1, le=1000)], Annotated[int, Field(ge=0, le=0xFFFF)]]


class ViscaSettings(LineSettings):
    KEY = "visca"
    port: str
    """A serial device, sony://HOST for Sony's framed UDP, or udp://HOST or tcp://HOST for bare messages."""
    baud: Literal[2400, 4800, 9600, 19200, 38400, 115200] = 9600
    address: int = Field(default=1, ge=1, le=7)
    """On a serial chain. Over IP it is 1."""
    pan_speed: int = Field(default=0x18, ge=1, le=0x7F)
    tilt_speed: int = Field(default=0x14, ge=1, le=0x7F)
    """The camera's own codes, which its manual turns into degrees a second."""
    zoom_positions: tuple[ZoomPoint, ...] = Field(default=(), max_length=256)
    """Magnifications and the lens's positions for them, from the camera's manual."""
    tolerance_deg: float = Field(default=0.3, gt=0, le=20)
    jitter_deg: float = Field(default=0, ge=0, le=5)

    @field_validator("port")
    @classmethod
    def _check_port(cls, port: str) -> str:
        """The value is not repeated, since it may be the video's URL, with its password."""
        if not (SERIAL_DEVICE.fullmatch(port) or (_URL.fullmatch(port) and urlsplit(port).port != 0)):
            raise ValueError(
                "expected a device such as /dev/ttyUSB0, or sony://HOST, udp://HOST or tcp://HOST"
            )
        return port

    @field_validator("zoom_positions")
    @classmethod
    def _check_rising(cls, points: tuple[ZoomPoint, ...]) -> tuple[ZoomPoint, ...]:
        rising = all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(points))
        if points and not (len(points) > 1 and points[0][0] == 1 and rising):
            raise ValueError(
                "expected rising pairs of magnification and position, as in [[1, 0], [2, 0x1606]]"
            )
        return points

    @property
    def scheme(self) -> str:
        """Empty for a serial device."""
        return urlsplit(self.port).scheme if "://" in self.port else ""

    @property
    def endpoint(self) -> tuple[str, int]:
        url = urlsplit(self.port)
        return url.hostname or "", url.port or USUAL_PORTS[self.scheme]

    def misfit(self, rig: Rig) -> str | None:
        """A camera reports neither of these, and a guess would give wrong poses in silence."""
        for name in ("pan", "tilt"):
            if "step_deg" not in getattr(rig, name).model_fields_set:
                return f"give {name}.step_deg, the angle of one of the camera's positions, from its manual"
        if rig.zoom:
            longest = magnification(*rig.zoom.limits[::-1])
            if not self.zoom_positions or self.zoom_positions[-1][0] < longest * (1 - ZOOM_TOLERANCE / 2):
                return (
                    f"the zoom's fields are {longest:.1f}× apart, so hardware.visca.zoom_positions must "
                    "reach that. Add the table from the camera's manual, or raise zoom.narrowest_deg"
                )
        return None
