"""The `profile` and `device` options that every vision model takes."""

from typing import Literal, get_args

from fovsim.inputs.errors import unknown_name
from fovsim.vision.gpu.runtime import cupy

Profile = Literal["robust", "paper"]
Device = Literal["cpu", "cuda"]


def check_options(profile: str, device: str = "cpu") -> None:
    if profile not in get_args(Profile):
        raise unknown_name("profile", profile, get_args(Profile))
    if device not in get_args(Device):
        raise unknown_name("device", device, get_args(Device))
    if device == "cuda":
        cupy()
