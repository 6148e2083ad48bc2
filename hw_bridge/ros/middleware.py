"""What must be so before ROS 2 starts: its packages, and the variables that set up its middleware."""

import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from fovsim.inputs.errors import InputError

_RANGE, _ONLY = "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_LOCALHOST_ONLY"
_FROM_SETUP_SCRIPTS = {_RANGE: "SUBNET", _ONLY: "0"}
_PROFILES = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"
_WITH_FAST_DDS_2 = "humble", "iron", "jazzy"  # which reads the second name


def require_ros(purpose: str, *message_packages: str) -> None:
    try:
        for module in ("rclpy.node", *(f"{package}.msg" for package in message_packages)):
            import_module(module)
    except ImportError as error:
        python, cause = "{}.{}".format(*sys.version_info), str(error).partition("\n")[0]
        raise InputError(
            f"{purpose} needs rclpy and ROS 2's common_interfaces ({cause}). Source the "
            f"setup file of a ROS 2 installation that was built for Python {python}."
        ) from None


def loopback_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """Those that keep discovery on this machine, unless the user has chosen a range.

    ROS's setup scripts export the open values beside ROS_DISTRO, so there those are nobody's choice.
    """
    distribution = environment.get("ROS_DISTRO")
    # Humble knows only the older variable, and later releases warn of it.
    name, value = (_ONLY, "1") if distribution == "humble" else (_RANGE, "LOCALHOST")
    unchosen = ("", _FROM_SETUP_SCRIPTS[name]) if distribution else ("",)
    return {name: value} if environment.get(name, "") in unchosen else {}


def frame_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """Those that give Fast DDS room for whole frames, unless the user has a profile of their own."""
    if any(name in environment for name in _PROFILES):
        return {}
    name = _PROFILES[environment.get("ROS_DISTRO") in _WITH_FAST_DDS_2]
    return {name: str(Path(__file__).with_name("fastdds.xml"))}


def describe_discovery(environment: Mapping[str, str]) -> str:
    in_force = [f"{name}={environment[name]}" for name in (_RANGE, _ONLY) if name in environment]
    return " ".join(in_force) or "open to the network"
