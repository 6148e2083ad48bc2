"""The `hardware.dynamixel` section of a rig file."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from hw_bridge.motors.settings import LineSettings
from hw_bridge.ports import SERIAL_DEVICE


class DynamixelSettings(LineSettings):
    KEY = "dynamixel"
    baud: Literal[9600, 57600, 115200, 1000000, 2000000, 3000000, 4000000, 4500000] = 57600
    pan_id: int = Field(default=1, ge=0, le=252)
    tilt_id: int = Field(default=2, ge=0, le=252)
    tilt_zero_deg: float = Field(default=0, ge=-180, le=180)
    """Like `pan_zero_deg`, from the servo's middle position. A horn can be fitted at any angle."""
    reply_seconds: float = Field(default=0.1, ge=0.02, le=10)

    @field_validator("port")
    @classmethod
    def _check_port(cls, port: str) -> str:
        if not SERIAL_DEVICE.fullmatch(port):
            raise ValueError("expected a serial device such as /dev/ttyUSB0 or COM3")
        return port

    @model_validator(mode="after")
    def _check_two_servos(self) -> Self:
        if self.pan_id == self.tilt_id:
            raise ValueError("pan_id and tilt_id are the same. Give each servo its own with DYNAMIXEL Wizard")
        return self
