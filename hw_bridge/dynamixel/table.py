"""The control table that the X series and the MX series with Protocol 2.0 share."""

MODEL, FIRMWARE, ID, DRIVE_MODE, OPERATING_MODE = 0, 6, 7, 10, 11
MAX_POSITION, MIN_POSITION = 48, 52
TORQUE, STATUS_LEVEL, HARDWARE_ERROR = 64, 68, 70
PROFILE_ACCELERATION, PROFILE_VELOCITY, GOAL_POSITION = 108, 112, 116
TICK, MOVING, PRESENT_VELOCITY, PRESENT_POSITION = 120, 122, 128, 132

STEPS, MIDDLE = 4096, 2048
STEP_DEG = 360 / STEPS
VELOCITY_DEG = 0.229 * 360 / 60
ACCELERATION_DEG = 214.577 * 360 / 60**2
"""Degrees a second, and a second squared, in one unit of a profile. A profile of 0 has no limit."""
MOST_PROFILE = 32767

POSITION_MODE, TIMED_PROFILE, ALERT = 3, 0x04, 0x80
HARDWARE_ERRORS = {
    0x01: "its input voltage is out of range",
    0x04: "it is overheated",
    0x08: "its encoder has failed",
    0x10: "it has had an electrical shock or too little power",
    0x20: "it is overloaded",
}


def is_known_model(number: int) -> bool:
    """The MX-28, -64 and -106, and the X series. The XL-320, P and Y series have other tables."""
    return number in (30, 311, 321) or 1000 <= number < 2000
