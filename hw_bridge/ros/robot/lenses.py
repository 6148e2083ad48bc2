"""The rig as the robot's own pictures and CameraInfo messages describe it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from fovsim.head import HeadError, Rig
from fovsim.head.calibration.fields import Calibration, mounting_fields, offset_between
from fovsim.head.distortion import PLUMB_BOB, standard_coefficients
from fovsim.inputs.settings import merge, validate
from hw_bridge.ros.robot.camera import TopicCamera
from hw_bridge.ros.robot.link import Link

_KINDS = ("sensor_msgs/msg/CameraInfo",)


def rig_as_published(rig: Rig, cameras: Mapping[str, TopicCamera], link: Link) -> Rig:
    """A resolution that the rig file states is kept, and the pictures are scaled down to it."""
    fields: dict[str, dict[str, Any]] = {}
    lenses: dict[str, Calibration] = {}
    for device, camera in cameras.items():
        for name, key in _views(device):
            spec = rig.spec(name)
            size = spec.resolution if rig.crop or "resolution" in spec.model_fields_set else camera.size
            _check_size(
                camera, *(("crop.sensor", rig.crop.sensor) if rig.crop else (f"{name}.resolution", size))
            )
            fields[name] = {"resolution": size}
            if topic := getattr(camera.settings, key):
                with _blaming(topic, f"{device}.{key}"):
                    message = _first_message(link, f"{device}.{key}", topic)
                    lenses[name] = _calibration(message, camera.settings.is_rectified)
                    fields[name] = lenses[name].lens_fields(name, size, is_stated=True)
    if "left" in lenses and "right" in lenses:
        fields["right"] |= _right_mounting(rig, lenses["left"], lenses["right"])
    return validate(Rig, merge(rig.model_dump(), fields), "The rig with the robot's camera_info")


def _views(device: str) -> list[tuple[str, str]]:
    if device == "stereo":
        return [("left", "camera_info"), ("right", "right_camera_info")]
    return [(device, "camera_info")]


def _check_size(camera: TopicCamera, key: str, size: tuple[int, int]) -> None:
    width, height = camera.size
    if size[0] > width or abs(size[0] * height / (size[1] * width) - 1) > 0.005:
        raise HeadError(
            f"{camera.settings.image} has {width}×{height} pixels to a view, which cannot be "
            f"scaled down to {size[0]}×{size[1]}. Correct {key}."
        )


@contextmanager
def _blaming(topic: str, key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise HeadError(
            f"{topic} is not a usable calibration: {str(error).partition('. ')[0]}. Calibrate the camera, or "
            f"remove hardware.{key} and state its fov_deg in the rig file."
        ) from None


def _first_message(link: Link, key: str, topic: str) -> Any:
    heard: dict[str, Any] = {}
    link.listen(key, topic, _KINDS, lambda message: heard.setdefault(topic, message))
    if not link.discover(lambda: heard):
        raise HeadError(f"{topic} has a publisher, but sends nothing. Check it, or remove hardware.{key}.")
    return heard[topic]


def _calibration(info: Any, is_rectified: bool) -> Calibration:
    """`k` and `d` describe the raw picture, and `p` the rectified one."""
    matrix, turn, projection = (np.reshape(values, (3, -1)) for values in (info.k, info.r, info.p))
    if not np.isfinite([*info.k, *info.r, *info.p, *info.d]).all() or not (info.width and info.height):
        raise ValueError("it has no size, or numbers that are not finite")
    if is_rectified:
        matrix, turn, distortion = projection[:, :3], np.eye(3), np.zeros(5)
    else:
        distortion = np.array(standard_coefficients(info.distortion_model or PLUMB_BOB, list(info.d)))
    focal = projection.diagonal()[:2]
    centre = np.append(-projection[:2, 3] / focal, 0) if focal.all() else np.zeros(3)
    roi = info.roi
    window = (roi.x_offset, roi.y_offset, roi.width, roi.height) if roi.width and roi.height else None
    if window and is_rectified and window != (0, 0, info.width, info.height):
        raise ValueError("it does not say where a region of interest lies once rectified")
    binning = max(info.binning_x, 1), max(info.binning_y, 1)
    size = info.width, info.height
    return Calibration(size, matrix, distortion, turn if turn.any() else np.eye(3), centre, window, binning)


def _right_mounting(rig: Rig, left: Calibration, right: Calibration) -> dict[str, Any]:
    """Nothing, if the eyes were calibrated one by one."""
    try:
        offset = offset_between(left, right, unit=1)
    except ValueError:
        offset = np.zeros(3)
    if offset is not None and offset[0] <= abs(offset[1]):
        x, y, _ = right.centre - left.centre
        raise HeadError(
            f"By their camera_info, the right eye is {x:.3g} m right of the left one and {y:.3g} m below it. "
            "Exchange the eyes' topics, or calibrate the pair again, in metres."
        )
    return {} if offset is None else mounting_fields(rig.camera("left"), left, right, offset)
