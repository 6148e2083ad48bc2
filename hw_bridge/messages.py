"""fovsim's values as the fields of standard ROS 2 messages, for bags and live nodes alike.

Going out, a message is a nested dict with ROS's field names; a field that is left out keeps its default.
Coming in, it is any object with those attributes. Nothing here needs ROS.

The frames are the links of `assets/head/head.urdf`, under "world", which lies on the floor below the pivot
(x forward, y left, z up). "left", "right" and "tele" are optical frames (x right, y down, z forward).
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from fovsim.gaze.events import Detection
from fovsim.head import Camera, Pose, Rig
from fovsim.head.distortion import PLUMB_BOB, standard_coefficients
from fovsim.head.rectify import rectifier_for
from fovsim.head.rig import CAMERA_NAMES
from fovsim.inputs.errors import InputError

Fields = dict[str, Any]


class Topic(NamedTuple):
    name: str
    type: str
    latched: bool = False
    """Whether a late subscriber gets the last message: the durability "transient local"."""


IMAGES = {name: Topic(f"/fovsim/{name}/image_raw", "sensor_msgs/msg/Image") for name in CAMERA_NAMES}
CAMERA_INFOS = {
    name: Topic(f"/fovsim/{name}/camera_info", "sensor_msgs/msg/CameraInfo") for name in CAMERA_NAMES
}
JOINT_STATES = Topic("/fovsim/joint_states", "sensor_msgs/msg/JointState")
TF = Topic("/tf", "tf2_msgs/msg/TFMessage")
TF_STATIC = Topic("/tf_static", "tf2_msgs/msg/TFMessage", latched=True)
DETECTIONS = Topic("/fovsim/detections", "vision_msgs/msg/Detection3DArray", latched=True)
MARKERS = Topic("/fovsim/markers", "visualization_msgs/msg/MarkerArray", latched=True)

WORLD = "world"
JOINTS = Pose._fields
POSTER_LABEL = "target"
_RANGE_UNKNOWN = np.diag([100.0] * 3 + [0] * 3).ravel().tolist()  # square metres
_SPHERE, _TEXT, _DELETE_ALL = 2, 9, 3  # constants of visualization_msgs/Marker


def stamp(nanoseconds: int) -> Fields:
    return {"sec": nanoseconds // 10**9, "nanosec": nanoseconds % 10**9}


def header(nanoseconds: int, frame: str = WORLD) -> Fields:
    return {"stamp": stamp(nanoseconds), "frame_id": frame}


def image(pixels: np.ndarray, nanoseconds: int, frame: str) -> Fields:
    """From uint8 (h, w, 3) RGB or (h, w) grey. `data` is a flat uint8 array."""
    height, width = pixels.shape[:2]
    return {
        "header": header(nanoseconds, frame),
        "height": height,
        "width": width,
        "encoding": "rgb8" if pixels.ndim == 3 else "mono8",
        "step": pixels.size // height,
        "data": pixels.reshape(-1),
    }


def camera_info(camera: Camera, nanoseconds: int, frame: str) -> Fields:
    """Of a camera that stands alone."""
    return {
        "header": header(nanoseconds, frame),
        "height": camera.height,
        "width": camera.width,
        "distortion_model": camera.model,
        "d": [float(coefficient) for coefficient in camera.distortion],
        "k": camera.matrix.ravel().tolist(),
        "r": np.eye(3).ravel().tolist(),
        "p": np.column_stack([camera.matrix, np.zeros(3)]).ravel().tolist(),
    }


def rig_camera_info(rig: Rig, name: str, camera: Camera, nanoseconds: int) -> Fields:
    """Of a frame from the rig's camera `name`. The eyes have `r` and `p` as a stereo pair.

    Both are rectified to the left eye's focal length and centre, and the right one's p[3] is −fx · baseline.
    """
    fields = camera_info(camera, nanoseconds, name)
    if name == "tele" or rig.right is None:
        return fields
    pair, shared = (
        rectifier_for(rig.camera("left"), rig.camera("right")),
        rig.camera("left").resized(*camera.size),
    )
    turn = pair.camera.placement(Pose())[0].T @ camera.placement(Pose())[0]
    shift = -shared.fx * pair.baseline if name == "right" else 0.0
    projection = np.column_stack([shared.matrix, (shift, 0, 0)])
    return {**fields, "r": turn.ravel().tolist(), "p": projection.ravel().tolist()}


def joint_state(pose: Pose, nanoseconds: int) -> Fields:
    return {"header": header(nanoseconds, ""), "name": list(JOINTS), "position": list(map(float, pose))}


def trajectory(positions: Mapping[str, float], seconds: float) -> Fields:
    """A JointTrajectory that begins on arrival, and ends at rest at these positions."""
    point = {
        "positions": list(map(float, positions.values())),
        "velocities": [0.0] * len(positions),
        "time_from_start": stamp(round(seconds * 1e9)),
    }
    return {"joint_names": list(positions), "points": [point]}


def moving_transforms(pose: Pose, nanoseconds: int) -> Fields:
    """A TFMessage of the three joints. Tilt turns about −y, so that positive looks up."""
    joints = (
        ("pivot", "base", (0, 0, pose.yaw)),
        ("base", "pan_link", (0, 0, pose.pan)),
        ("pan_link", "platform", (0, -pose.tilt, 0)),
    )
    return {
        "transforms": [
            _transform(nanoseconds, parent, child, (0, 0, 0), Rotation.from_rotvec(turn))
            for parent, child, turn in joints
        ]
    }


def mount_of(camera: Camera) -> str:
    """The link that carries it."""
    return "base" if camera.fixed else "platform"


def static_transforms(rig: Rig, nanoseconds: int) -> Fields:
    """A TFMessage of the pivot's height and the cameras' mounts."""
    transforms = [_transform(nanoseconds, WORLD, "pivot", rig.pivot, Rotation.identity())]
    for name, camera in rig.cameras.items():
        mounting = Rotation.from_matrix(camera.placement(Pose())[0])
        transforms.append(_transform(nanoseconds, mount_of(camera), name, camera.position, mounting))
    return {"transforms": transforms}


def detections(found: Sequence[Detection], nanoseconds: int, frame: str = WORLD) -> Fields:
    """A Detection3DArray of all that has been found so far. Sizes are unknown, so boxes are points."""
    head, entries = header(nanoseconds, frame), []
    for number, detection in enumerate(found):
        pose = _pose(detection.position)
        hypothesis = {"class_id": _label(detection), "score": float(detection.score)}
        doubt = {} if detection.has_range else {"covariance": _RANGE_UNKNOWN}
        results = [{"hypothesis": hypothesis, "pose": {"pose": pose, **doubt}}]
        entries.append({"header": head, "results": results, "bbox": {"center": pose}, "id": str(number)})
    return {"header": head, "detections": entries}


def markers(found: Sequence[Detection], nanoseconds: int, frame: str = WORLD) -> Fields:
    """The same for RViz and Foxglove: a MarkerArray that clears, then draws a ball and a label for each."""
    head = header(nanoseconds, frame)
    drawn: list[Fields] = [{"header": head, "action": _DELETE_ALL}]
    for number, detection in enumerate(found):
        shared = {
            "header": head,
            "id": number,
            "scale": _vector((0.1, 0.1, 0.1)),
            "color": {"r": 0.1, "g": 0.8, "b": 0.3, "a": 1.0},
        }
        text = _label(detection) + ("" if detection.has_range else " (range unknown)")
        above = _pose(detection.position + np.array([0, 0, 0.15]))
        drawn.append({**shared, "ns": "places", "type": _SPHERE, "pose": _pose(detection.position)})
        drawn.append({**shared, "ns": "labels", "type": _TEXT, "pose": above, "text": text})
    return {"markers": drawn}


def read_stamp(message: Any) -> int:
    """Nanoseconds, from a message with a header."""
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def read_image(message: Any) -> np.ndarray:
    """A copy of the pixels of an "rgb8" or "mono8" Image."""
    channels = {"rgb8": 3, "mono8": 1}.get(message.encoding)
    if channels is None:
        raise InputError(f"Cannot read an image encoded as '{message.encoding}'. Send rgb8 or mono8.")
    rows = read_rows(message, message.height, message.width * channels)
    return rows.reshape(message.height, message.width, 3) if channels == 3 else rows


def read_rows(message: Any, count: int, length: int) -> np.ndarray:
    """A copy of an Image's bytes, as `count` rows of `length`, without the padding after each."""
    data = np.frombuffer(message.data, np.uint8)
    if not data.size or data.size != count * message.step or not 0 < length <= message.step:
        raise InputError(
            f"An image of {message.width}×{message.height} pixels in '{message.encoding}', with a step of "
            f"{message.step}, cannot have {data.size} bytes."
        )
    return data.reshape(count, message.step)[:, :length].copy()


def read_camera(message: Any, mount: Camera) -> Camera:
    """The lens of a CameraInfo, where `mount` is on the platform."""
    fx, _, cx, _, fy, cy = map(float, message.k[:6])
    size = {"width": message.width, "height": message.height}
    distortion = standard_coefficients(message.distortion_model or PLUMB_BOB, message.d)
    return replace(mount, **size, fx=fx, fy=fy, cx=cx, cy=cy, distortion=distortion)


def read_pose(message: Any) -> Pose:
    """From a JointState, in any order. A joint that it does not name is at 0."""
    angles = dict(zip(message.name, message.position, strict=False))
    return Pose(*(float(angles.get(joint, 0)) for joint in JOINTS))


def _label(detection: Detection) -> str:
    return detection.label or POSTER_LABEL


def _vector(values: Any) -> Fields:
    return dict(zip("xyzw", map(float, values), strict=False))


def _pose(position: np.ndarray) -> Fields:
    return {"position": _vector(position), "orientation": _vector((0, 0, 0, 1))}


def _transform(nanoseconds: int, parent: str, child: str, shift: Any, turn: Rotation) -> Fields:
    placed = {"translation": _vector(shift), "rotation": _vector(turn.as_quat())}
    return {"header": header(nanoseconds, parent), "child_frame_id": child, "transform": placed}
