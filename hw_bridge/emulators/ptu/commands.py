"""The pan-tilt controller's commands for one axis, and the sentences that answer them."""

from hw_bridge.emulators.shaft import Shaft

ILLEGAL = "Illegal Command Entered"
_SETTINGS = {"S": "speed", "A": "acceleration", "B": "base_speed", "U": "top_speed", "L": "least_speed"}


class Refusal(Exception):
    """Answered with `!` and this message."""


def query(shaft: Shaft, name: str, key: str, time: float, verbose: bool) -> str:
    answers = {
        "P": (shaft.position(time), f"Current {name} position is {{}}"),
        "O": (shaft.target, f"Target {name} position is {{}}"),
        "N": (shaft.lowest, f"Minimum {name} position is {{}}"),
        "X": (shaft.highest, f"Maximum {name} position is {{}}"),
        "NU": (shaft.owner_limits[0], f"Minimum user defined {name} position is {{}}"),
        "XU": (shaft.owner_limits[1], f"Maximum user defined {name} position is {{}}"),
        "R": (f"{shaft.step_deg * 3600:.6f}".rstrip("0").rstrip("."), "{} seconds arc per position"),
        "S": (shaft.speed, f"Target {name} speed is {{}} positions/sec"),
        "D": (round(abs(shaft.velocity(time))), f"Current {name} speed is {{}} positions/sec"),
        "A": (shaft.acceleration, f"{name} acceleration is {{}} positions/sec^2"),
        "B": (shaft.base_speed, f"Current {name} base speed is {{}} positions/sec"),
        "U": (shaft.top_speed, f"Maximum {name} speed is {{}} positions/sec"),
        "L": (shaft.least_speed, f"Minimum {name} speed is {{}} positions/sec"),
    }
    if key not in answers:
        raise Refusal(ILLEGAL)
    value, sentence = answers[key]
    return sentence.format(value) if verbose else str(value)


def check_position(limits: tuple[int, int], name: str, steps: int) -> None:
    if steps > limits[1]:
        raise Refusal(f"Maximum allowable {name} position is {limits[1]}")
    if steps < limits[0]:
        raise Refusal(f"Minimum allowable {name} position is {limits[0]}")


def change_owner_limit(shaft: Shaft, name: str, key: str, steps: int) -> None:
    """The owner's limits lie within the factory's, and take in step 0."""
    lowest, highest = shaft.owner_limits
    check_position((shaft.lowest, 0) if key == "NU" else (0, shaft.highest), name, steps)
    shaft.owner_limits = (steps, highest) if key == "NU" else (lowest, steps)


def check_speed(shaft: Shaft, name: str, speed: int) -> None:
    if speed > shaft.top_speed:
        raise Refusal(f"{name} speed cannot exceed {shaft.top_speed} positions/sec")
    if speed < shaft.least_speed:
        raise Refusal(f"Motor speed cannot be less than {shaft.least_speed} pos/sec")


def change_setting(shaft: Shaft, name: str, key: str, value: int) -> None:
    if key not in _SETTINGS or (value < 1 and key not in "SB"):
        raise Refusal(ILLEGAL)
    if key in "SB":
        check_speed(shaft, name, value)
    setattr(shaft, _SETTINGS[key], value)
