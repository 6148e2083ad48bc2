"""What a rig file says of a ROS 2 robot: `hardware.ros`, and cameras with `driver: ros`."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from fovsim.inputs.settings import Settings
from hw_bridge.cameras.device import MosaicCameraSettings
from hw_bridge.motors.settings import SupervisedSettings

_COMMANDS = "/joint_trajectory"


def _topic(name: str) -> str:
    if not re.fullmatch(r"(/[A-Za-z_][A-Za-z0-9_]*)+", whole := "/" + name.strip().strip("/")):
        raise ValueError(f"'{name}' is not a ROS name. Copy one from `ros2 topic list`")
    return whole


def _command_topic(controller: str) -> str:
    """From the controller's name, its topic or its action."""
    return controller.removesuffix("/follow_joint_trajectory").removesuffix(_COMMANDS) + _COMMANDS


TopicName = Annotated[str, Field(max_length=200), AfterValidator(_topic)]
JointName = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]


class ControllerSettings(Settings):
    controller: Annotated[TopicName, AfterValidator(_command_topic)]
    """A joint_trajectory_controller. Once read, this is the topic that it listens to."""
    other_joints: tuple[JointName, ...] = Field(default=(), max_length=100)
    """Its other joints. By default it refuses a trajectory that leaves any out, so they are told to stay."""


class BaseJointSettings(ControllerSettings):
    joint: JointName
    """A continuous joint that turns the whole head about its pan axis."""
    sign: Literal[1, -1] = 1
    zero_deg: float = Field(default=0, ge=-360, le=360)


class RobotSettings(SupervisedSettings, ControllerSettings):
    KEY = "ros"
    pan_joint: JointName
    tilt_joint: JointName
    pan_zero_deg: float = Field(default=0, ge=-360, le=360)
    tilt_zero_deg: float = Field(default=0, ge=-360, le=360)
    base: BaseJointSettings | None = None
    joint_states: TopicName = "/joint_states"
    timeout_seconds: float = Field(default=1.5, ge=0.05, le=60)
    """For a joint's state to arrive."""
    discovery_seconds: float = Field(default=10, ge=0.1, le=600)
    """For each topic to appear, when the head is opened."""
    network: bool = False
    """Whether to look for the robot on other machines too."""
    simulator: bool = False
    """Whether its clock may run slow, and its pictures repeat while the head is still."""
    frame: str = Field(default="base_footprint", min_length=1)
    """Of the published detections: on the floor, with x where the head faces at zero."""
    pivot_xy: tuple[float, float] = (0, 0)
    """Where the pan axis is in that frame."""

    @model_validator(mode="after")
    def _check_joints(self) -> Self:
        if len(set(self.joints)) < len(self.joints):
            raise ValueError(f"a joint is named twice in {', '.join(self.joints)}. Name each once")
        if self.base and self.base.controller == self.controller:
            raise ValueError("base.controller: the base needs a controller of its own")
        return self

    @property
    def joints(self) -> tuple[str, ...]:
        of_base = (self.base.joint, *self.base.other_joints) if self.base else ()
        return self.pan_joint, self.tilt_joint, *self.other_joints, *of_base


class TopicCameraSettings(MosaicCameraSettings):
    NAMED_BY = ("image",)
    driver: Literal["ros"]
    image: TopicName
    """Of Image or CompressedImage messages."""
    camera_info: TopicName | None = None
    """Its lens replaces the rig file's."""
    right_image: TopicName | None = None
    """Under `stereo`, where `image` is then the left eye's. Without it, the eyes are side by side."""
    right_camera_info: TopicName | None = None
    rectified: bool | None = None
    """By default, whether the topic has "rect" as a word of its name, as in image_rect_color."""
    latency_seconds: float = Field(default=0.15, ge=0, le=5)
    """The longest from the start of an exposure to its stamp or, with a clock of its own, its arrival."""
    own_clock: bool = False
    """Whether its stamps come from another clock than those of the joint states."""

    @model_validator(mode="after")
    def _check_eyes(self) -> Self:
        if self.right_image == self.image:
            raise ValueError("right_image is the same as image. For eyes side by side, leave it out")
        return self

    @property
    def is_rectified(self) -> bool:
        by_name = bool(re.search(r"[/_]rect(ified)?([/_]|$)", self.image))
        return by_name if self.rectified is None else self.rectified
