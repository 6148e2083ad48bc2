"""The interface to a pan-tilt unit, which its owner implements, and what the head builds on it."""

from hw_bridge.motors.protocol import Motors, ZoomingMotors

__all__ = ["Motors", "ZoomingMotors"]
