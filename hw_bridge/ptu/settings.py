"""The `hardware.ptu` section of a rig file."""

import re
from typing import Literal

from pydantic import Field, field_validator

from hw_bridge.motors.settings import MountSettings
from hw_bridge.ports import SERIAL_DEVICE

Baud = Literal[600, 1200, 2400, 4800, 9600, 19200, 38400, 57600, 115200]


class PtuSettings(MountSettings):
    KEY = "ptu"
    port: str
    """A serial device, or socket://HOST:4000."""
    baud: Baud = 9600
    echo: bool = True
    """The mode to put the unit in. An echo proves what it received; without one, targets are read back."""
    verbose: bool = False
    may_reset: bool | None = None
    """Whether to recalibrate after lost steps, which sweeps both axes to their ends.

    By default, only if the rig's limits allow the unit's whole travel, and its owner has set none.
    """
    reply_seconds: float = Field(default=0.5, ge=0.05, le=10)
    recovery_seconds: float = Field(default=3, ge=0.1, le=120)
    """How long one exchange is retried."""
    reset_seconds: float = Field(default=60, ge=0.1, le=300)
    """How long the unit may stay silent while it calibrates, as it does at power-up."""

    @field_validator("port")
    @classmethod
    def _check_port(cls, port: str) -> str:
        if not (SERIAL_DEVICE.fullmatch(port) or re.fullmatch(r"socket://[^/?]+:\d+", port)):
            raise ValueError(f"expected a device such as /dev/ttyUSB0, or socket://HOST:4000, not '{port}'")
        return port
