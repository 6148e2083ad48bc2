"""The `hardware` section of a rig file."""

from itertools import combinations
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from fovsim.head import Rig
from fovsim.head.rig_file import RigFile
from fovsim.inputs.errors import InputError, unknown_name
from fovsim.inputs.settings import Settings, validate
from hw_bridge.cameras.dc1394.settings import FireWireSettings, check_streams
from hw_bridge.cameras.device import Stream
from hw_bridge.cameras.genicam.camera import GenICamSettings
from hw_bridge.cameras.opencv import OpenCvSettings
from hw_bridge.dynamixel.settings import DynamixelSettings
from hw_bridge.motors.settings import MountSettings, OwnMotorsSettings
from hw_bridge.ptu.settings import PtuSettings
from hw_bridge.ros.robot.settings import RobotSettings, TopicCameraSettings
from hw_bridge.visca.settings import ViscaSettings

AnyCamera = FireWireSettings | GenICamSettings | OpenCvSettings | TopicCameraSettings
UNIT_KEYS = ("ptu", "visca", "dynamixel", "ros", "motors")
_DRIVERS = ("dc1394", "genicam", "opencv", "ros")
_WITHOUT = {
    "left": "give a 'zoom' and say 'left: null' if the telephoto takes the wide view too",
    "right": "say 'right: null' at the top of the file if there is no stereo pair",
    "tele": "give a 'crop' if the wide camera takes the narrow view too",
}


def _check_driver(values: Any) -> Any:
    if isinstance(values, dict) and values.get("driver") not in _DRIVERS:
        raise unknown_name("driver", values.get("driver") or "", _DRIVERS)
    return values


_Camera = Annotated[AnyCamera, Field(discriminator="driver"), BeforeValidator(_check_driver)]


class BaseSettings(Settings):
    driver: str = Field(pattern=r"^[^:]+$")
    """An entry point of the group `fovsim.bases`. It is called with `options`, and gives a `TurningBase`."""
    options: dict[str, Any] = Field(default_factory=dict)


class Hardware(Settings):
    ptu: PtuSettings | None = None
    visca: ViscaSettings | None = None
    dynamixel: DynamixelSettings | None = None
    ros: RobotSettings | None = None
    motors: OwnMotorsSettings | None = None
    stereo: _Camera | None = None
    """One device with two eyes, in place of `left` and `right`."""
    left: _Camera | None = None
    right: _Camera | None = None
    tele: _Camera | None = None
    base: BaseSettings | None = None

    @model_validator(mode="after")
    def _check_two_eyes(self) -> Self:
        if self.stereo and (self.left or self.right):
            raise ValueError("give either 'stereo', or 'left' and 'right'")
        return self

    @model_validator(mode="after")
    def _check_one_unit(self) -> Self:
        if sum(getattr(self, key) is not None for key in UNIT_KEYS) != 1:
            raise ValueError(f"give one pan-tilt unit, under one of these keys: {', '.join(UNIT_KEYS)}")
        return self

    @model_validator(mode="after")
    def _check_robot(self) -> Self:
        if not self.ros and any(isinstance(device, TopicCameraSettings) for _, device in self):
            raise ValueError("a camera with 'driver: ros' needs the robot's joints, under the key 'ros'")
        if self.ros and self.ros.base and self.base:
            raise ValueError("give either 'base' or 'ros.base'")
        for key, device in self:
            is_topic = isinstance(device, TopicCameraSettings)
            if is_topic and key != "stereo" and (device.right_image or device.right_camera_info):
                raise ValueError(f"{key}: right_image and right_camera_info belong under 'stereo'")
        return self

    @property
    def unit(self) -> MountSettings:
        return next(filter(None, (getattr(self, key) for key in UNIT_KEYS)))

    def cameras(self, rig: Rig) -> list[tuple[AnyCamera, Stream]]:
        specs = {"stereo": rig.left, "left": rig.left, "right": rig.right, "tele": rig.tele}
        return [
            (
                settings,
                Stream(
                    name, rig.crop.sensor if rig.crop and name == "left" else spec.resolution, rig.frame_rate
                ),
            )
            for name, spec in specs.items()
            if spec and (settings := getattr(self, name))
        ]


def hardware_of(file: RigFile) -> Hardware:
    if "hardware" not in file.sections:
        raise InputError(f"{file.path}: there is no 'hardware' section. `fovsim hw rig` writes an example.")
    hardware = validate(Hardware, file.sections["hardware"], f"{file.path}: hardware")
    _check_roles(hardware, file)
    if hardware.stereo and file.rig.camera("left").size != file.rig.camera("right").size:
        raise InputError(f"{file.path}: the two eyes of one stereo camera need the same resolution.")
    if misfit := hardware.unit.misfit(file.rig):
        raise InputError(f"{file.path}: {misfit}.")
    cameras = hardware.cameras(file.rig)
    for (first, one), (second, other) in combinations(cameras, 2):
        key = first.NAMED_BY[-1]
        if all(getattr(first, name) == getattr(second, name, None) for name in first.NAMED_BY):
            raise InputError(
                f"{file.path}: hardware.{one.name} and hardware.{other.name} have the same {key}. "
                "Give each camera its own."
            )
    check_streams([(s, stream) for s, stream in cameras if isinstance(s, FireWireSettings)], file.path)
    return hardware


def _check_roles(hardware: Hardware, file: RigFile) -> None:
    """Each camera that the rig has needs a device, and each device a camera."""
    if hardware.stereo and file.rig.crop:
        raise InputError(f"{file.path}: a crop needs a camera of its own. Name it under hardware.left.")
    for name, remedy in _WITHOUT.items():
        key = "stereo" if hardware.stereo and name != "tele" else name
        if getattr(file.rig, name) and not getattr(hardware, key):
            raise InputError(f"{file.path}: hardware.{name} is missing. Name that camera, or {remedy}.")
        if getattr(hardware, key) and not getattr(file.rig, name):
            raise InputError(f"{file.path}: the rig has no {name} camera. Remove hardware.{key}.")
