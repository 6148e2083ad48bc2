"""A robot with a neck, a turret and three cameras, as its topics show it. It imports nothing of fovsim.

Its habits are awkward on purpose. Joints have names, directions and zeros of their own, and their states come
in several messages. Its clock is far from ours. Each camera has another encoding.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cv2
import numpy as np

Angles = tuple[float, float, float]
"""Where the cameras really point: left, up, and the turret to the left."""
Draw = Callable[[str, Angles, float], np.ndarray]
"""A camera's RGB picture, at these angles and this time."""
Message = tuple[str, dict[str, Any]]

STATES = "/joint_states"
NECK, TURRET = "/neck_controller/joint_trajectory", "/turret_controller/joint_trajectory"
IMAGES = {
    "left": "/eyes/left/image_raw",
    "right": "/eyes/right/image_raw",
    "tele": "/zoom/image_raw/compressed",
}
INFOS = {"left": "/eyes/left/camera_info", "right": "/eyes/right/camera_info", "tele": "/zoom/camera_info"}
TYPES = {
    STATES: "sensor_msgs/msg/JointState",
    **dict.fromkeys(INFOS.values(), "sensor_msgs/msg/CameraInfo"),
    **dict.fromkeys(IMAGES.values(), "sensor_msgs/msg/Image"),
    IMAGES["tele"]: "sensor_msgs/msg/CompressedImage",
}
PAN_ZERO = math.radians(90 * 185.1428 / 3600)
STATE_SECONDS = 0.02
READ_OUT_SECONDS = 0.03
"""From an exposure to its stamp."""


class Lens(NamedTuple):
    width: int
    height: int
    focal: float
    distortion: tuple[float, ...]
    baseline: float = 0.0


class Controller:
    """As ros2_control's joint_trajectory_controller with its defaults, for trajectories of one point."""

    def __init__(self, positions: dict[str, float]) -> None:
        self.names, self.is_active = list(positions), True
        start = np.array(list(positions.values()))
        self._moves = [(-math.inf, 1.0, start, 0 * start, start)]
        """When each began, its length, and its first position, first speed and last position."""

    def hear(self, trajectory: Any, time: float, clock: float) -> None:
        names, stamp = list(trajectory.joint_names), _seconds(trajectory.header.stamp)
        if not self.is_active or sorted(names) != sorted(self.names) or not trajectory.points:
            return
        point = trajectory.points[-1]
        seconds = _seconds(point.time_from_start) + (stamp - clock if stamp else 0)
        if len(point.positions) == len(names) and not any(point.velocities) and seconds > 0:
            self.go([point.positions[names.index(name)] for name in self.names], time, seconds)

    def go(self, goal: Any, time: float, seconds: float) -> None:
        here = self.at(time)
        self._moves.append((time, seconds, here, (self.at(time + 1e-4) - here) / 1e-4, np.array(goal)))

    def at(self, time: float) -> np.ndarray:
        began, seconds, start, speed, end = next(move for move in reversed(self._moves) if move[0] <= time)
        if (share := (time - began) / seconds) >= 1:
            return end
        return start + (end - start) * share**2 * (3 - 2 * share) + speed * seconds * share * (1 - share) ** 2


@dataclass
class Robot:
    draw: Draw
    lenses: dict[str, Lens]
    frame_rate: float = 10
    clock_offset: float = 86_400.0
    clock_rate: float = 1.0
    camera_offset: float = 0.0
    """Of the cameras' clock from that of the joints."""
    frozen: dict[str, np.ndarray | None] = field(default_factory=dict)
    """The cameras whose driver goes on stamping one picture."""

    def __post_init__(self) -> None:
        self.controllers = {
            NECK: Controller({"neck_roll": 0.02, "neck_pitch": 0.0, "neck_yaw": PAN_ZERO}),
            TURRET: Controller({"turret": 0.0}),
        }

    def angles(self, time: float) -> Angles:
        """As in most URDFs, a positive pitch looks down."""
        (_, pitch, yaw), (turret,) = (each.at(time).tolist() for each in self.controllers.values())
        return yaw - PAN_ZERO, -pitch, turret

    def hear(self, topic: str, trajectory: Any, time: float) -> None:
        self.controllers[topic].hear(trajectory, time, self._clock(time))

    def states(self, time: float) -> Iterator[Message]:
        header = _header(self._clock(time))
        yield STATES, {"header": header, "name": ["left_wheel", "right_wheel"], "position": []}
        for controller in self.controllers.values():
            yield (
                STATES,
                {"header": header, "name": controller.names, "position": controller.at(time).tolist()},
            )

    def pictures(self, time: float) -> Iterator[Message]:
        """Exposed now, and to be sent once they have been read out."""
        header = _header(self._clock(time + READ_OUT_SECONDS) + self.camera_offset)
        for name, lens in self.lenses.items():
            if (rgb := self.frozen.get(name)) is None:
                rgb = self.draw(name, self.angles(time), time)
            if name in self.frozen:
                self.frozen[name] = rgb
            yield IMAGES[name], {"header": header, **_ENCODERS[name](rgb)}
            yield INFOS[name], {"header": header, **_info(lens)}

    def _clock(self, time: float) -> float:
        return self.clock_offset + self.clock_rate * time


def _padded_bgr(rgb: np.ndarray) -> dict[str, Any]:
    rows = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR).reshape(len(rgb), -1)
    return _image(rgb, "bgr8", cv2.copyMakeBorder(rows, 0, 0, 0, 64, cv2.BORDER_CONSTANT))


def _rgba(rgb: np.ndarray) -> dict[str, Any]:
    return _image(rgb, "rgba8", cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA))


def _jpeg(rgb: np.ndarray) -> dict[str, Any]:
    data = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 95])[1]
    return {"format": "rgb8; jpeg compressed bgr8", "data": data.tobytes()}


_ENCODERS = {"left": _padded_bgr, "right": _rgba, "tele": _jpeg}


def _image(rgb: np.ndarray, encoding: str, rows: np.ndarray) -> dict[str, Any]:
    size = {"height": rgb.shape[0], "width": rgb.shape[1], "step": rows[0].size}
    return {**size, "encoding": encoding, "is_bigendian": 0, "data": rows.tobytes()}


def _info(lens: Lens) -> dict[str, Any]:
    focal, cx, cy = lens.focal, (lens.width - 1) / 2, (lens.height - 1) / 2
    return {
        "width": lens.width,
        "height": lens.height,
        "distortion_model": "plumb_bob",
        "d": list(map(float, lens.distortion)),
        "k": [focal, 0.0, cx, 0.0, focal, cy, 0.0, 0.0, 1.0],
        "r": np.eye(3).ravel().tolist(),
        "p": [focal, 0.0, cx, -focal * lens.baseline, 0.0, focal, cy, 0.0, 0.0, 0.0, 1.0, 0.0],
        "binning_x": 0,
        "binning_y": 0,
        "roi": {"x_offset": 0, "y_offset": 0, "width": 0, "height": 0},
    }


def _header(seconds: float) -> dict[str, Any]:
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return {"stamp": {"sec": sec, "nanosec": nanosec}}


def _seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec / 1e9
