"""What the stack believes about a head: cameras, limits and declared times."""

import math
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, SerializerFunctionWrapHandler, field_validator, model_serializer, model_validator

from fovsim.head.axis import Axis, TiltAxis
from fovsim.head.camera import Camera, Pose, Vector, bearing, wrap_angle
from fovsim.head.distortion import COUNTS, FISHEYE, PLUMB_BOB, reach
from fovsim.inputs.errors import HeadError, InputError, unknown_name
from fovsim.inputs.settings import Settings, merge

CAMERA_NAMES = ("left", "right", "tele")
MAX_IMAGE_SIDE = 4096
Side = Annotated[int, Field(ge=32, le=MAX_IMAGE_SIDE)]
_FARTHEST_CAMERA = 1.5
_WIDEST_PINHOLE_DEG = 140
Seconds = Annotated[float, Field(ge=0, le=3600)]


def check_resolution(resolution: Any) -> tuple[int, int]:
    if np.shape(resolution) != (2,) or not all(side in range(4, MAX_IMAGE_SIDE + 1) for side in resolution):
        raise InputError(f"A resolution is (width, height), each 4 to {MAX_IMAGE_SIDE}, not {resolution}.")
    return int(resolution[0]), int(resolution[1])


class CameraSpec(Settings):
    resolution: tuple[Side, Side] = (640, 480)
    fov_deg: float = Field(ge=0.5, le=540)
    """Across the image, before distortion. A fisheye's picture may be wider than its circle of light."""
    principal_point: tuple[float, float] | None = None
    """(cx, cy) in pixels; the middle of the image unless calibrated."""
    pixel_aspect: float = Field(default=1, ge=0.25, le=4)
    """fy / fx."""
    distortion_model: Literal["plumb_bob", "rational_polynomial", "equidistant"] = "plumb_bob"
    distortion: tuple[float, ...] = (0, 0, 0, 0, 0)
    position: Vector
    """Metres forward, left and up from the pivot."""
    rotation_deg: Vector = (0, 0, 0)
    """Left, up and roll."""
    aperture: float = Field(default=0, ge=0, le=0.1)
    """Diameter of the entrance pupil in metres; 0 keeps everything sharp."""
    focus: float = Field(default=3, ge=0.1)

    @field_validator("position")
    @classmethod
    def _check_metres(cls, position: Vector) -> Vector:
        if math.hypot(*position) > _FARTHEST_CAMERA:
            raise ValueError(f"more than {_FARTHEST_CAMERA} m from the pivot. Give it in metres")
        return position

    def camera(self, pivot_height: float = 0) -> Camera:
        width, height = self.resolution
        half = math.radians(self.fov_deg) / 2
        focal = width / 2 / (half if self.distortion_model == FISHEYE else math.tan(half))
        left, up, roll = map(math.radians, self.rotation_deg)
        cx, cy = self.principal_point or ((width - 1) / 2, (height - 1) / 2)
        lens = width, height, focal, focal * self.pixel_aspect, cx, cy
        return Camera(*lens, self.distortion, self.position, (left, up, roll), pivot_height)

    @model_validator(mode="after")
    def _check_lens(self) -> Self:
        model, count = self.distortion_model, len(self.distortion)
        if count not in COUNTS[model]:
            counts = " or ".join(map(str, COUNTS[model]))
            raise ValueError(
                f"distortion has {count} coefficients, but {model} takes {counts}. "
                "Give them all, with points as decimal marks, or state the distortion_model"
            )
        if self.fov_deg > _WIDEST_PINHOLE_DEG and model != FISHEYE:
            raise ValueError(
                f"fov_deg: over {_WIDEST_PINHOLE_DEG} needs a fisheye, 'distortion_model: {FISHEYE}'"
            )
        camera = self.camera()
        if not (0 < camera.cx < camera.width and 0 < camera.cy < camera.height):
            raise ValueError("principal_point lies outside the image. Give it in pixels of this resolution")
        with np.errstate(all="ignore"):
            if _folds(camera):
                raise ValueError(
                    "the distortion folds the image's corners over. Use a weaker k1, or calibrate again with "
                    "the board in the corners, and a wide lens as rational_polynomial or equidistant"
                )
        return self

    @model_serializer(mode="wrap")
    def _omit_usual_model(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Stored studies, recordings and recognisers are matched by this, so it stays as they hold it."""
        values = dump(self)
        if self.distortion_model == PLUMB_BOB:
            values.pop("distortion_model", None)
        return values


def _folds(camera: Camera) -> bool:
    """Wide lenses may leave their corners dark, and a fisheye its sides too."""
    if camera.model != PLUMB_BOB:
        halves = camera.width / 2 / camera.fx, camera.height / 2 / camera.fy
        return not reach(camera.distortion)[1] > (
            0.8 * min(halves) if camera.model == FISHEYE else max(halves)
        )
    corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * camera.size
    error = camera.project(camera.back_project(corners, 1, Pose()), Pose()) - corners
    stretch = camera.undistort(corners) / camera.ideal.undistort(corners)
    return not (np.abs(error).max() < 0.1 and stretch.min() > 0.5 and stretch.max() < 2)


_WIDE = {"fov_deg": 85, "distortion": (-0.05, 0.01, 0, 0, 0)}
DEFAULT_CAMERAS: dict[str, dict[str, Any]] = {
    "left": {**_WIDE, "position": (0, 0.06, 0)},
    "right": {**_WIDE, "position": (0, -0.06, 0)},
    "tele": {"fov_deg": 5, "position": (0, 0.06, 0.04), "aperture": 0.002},
}


class Base(Settings):
    speed_deg: float = Field(default=18, ge=0.1)
    """The paper's robot takes 5 s for a quarter turn."""


class ComputeTimes(Settings):
    """Seconds that each stage takes on the robot. The paper's GPU gives the first two."""

    saliency: Seconds = 0.011
    verification: Seconds = 0.030
    stereo: Seconds = 0.005
    recognition: Seconds = 0.016


class Rig(Settings):
    left: CameraSpec
    right: CameraSpec
    tele: CameraSpec
    frame_rate: float = Field(default=30, ge=0.1, le=1000)
    height: float = Field(default=1.3, ge=0.1, le=10)
    """Of the pivot, where the pan and tilt axes meet, above the floor."""
    pan: Axis = Axis()
    tilt: TiltAxis = TiltAxis()
    base: Base | None = Base()
    settle_seconds: Seconds = 0.3
    compute_seconds: ComputeTimes = ComputeTimes()

    @model_validator(mode="before")
    @classmethod
    def _complete_cameras(cls, values: Any) -> Any:
        return merge(DEFAULT_CAMERAS, values) if isinstance(values, dict) else values

    @model_validator(mode="after")
    def _check_baseline(self) -> Self:
        if self.left.position[1] - self.right.position[1] < 0.005:
            raise ValueError("left.position must be at least 5 mm to the left (+y) of right.position")
        return self

    @cached_property
    def cameras(self) -> dict[str, Camera]:
        return {name: getattr(self, name).camera(self.height) for name in CAMERA_NAMES}

    def camera(self, name: str) -> Camera:
        if name not in CAMERA_NAMES:
            raise unknown_name("camera", name, CAMERA_NAMES)
        return self.cameras[name]

    @property
    def pivot(self) -> np.ndarray:
        return np.array([0, 0, self.height])

    def check_reach(self, pan: float, tilt: float) -> tuple[float, float]:
        """The nearest whole steps. Angles past the limits are refused, not clamped."""
        for name, axis, angle in (("pan", self.pan, pan), ("tilt", self.tilt, tilt)):
            if not math.isfinite(angle) or axis.clamp(axis.quantise(angle)) != axis.quantise(angle):
                limits = "{:.3f} to {:.3f}".format(*axis.limits)
                raise HeadError(f"Cannot {name} to {angle:.4g}: the limits are {limits} radians.")
        return self.pan.quantise(pan), self.tilt.quantise(tilt)

    def check_turn(self, yaw: float) -> None:
        if not math.isfinite(yaw) or (yaw and self.base is None):
            raise HeadError(f"Cannot turn to {yaw}: that needs a finite angle and a rig with a base.")

    def travel_time(self, start: Pose, end: Pose) -> float:
        """Seconds until pan and tilt have both arrived, before settling."""
        return max(self.pan.travel_time(end.pan - start.pan), self.tilt.travel_time(end.tilt - start.tilt))

    def aim(self, point: np.ndarray, yaw: float = 0.0, camera: str = "tele") -> Pose:
        """The pose, within the limits, that puts a world point on that camera's own optical axis."""
        azimuth, tilt = bearing(point - self.pivot)
        pan = wrap_angle(azimuth - yaw)
        for _ in range(5):  # each round shrinks the parallax error by about offset / distance
            axes, origin = self.camera(camera).placement(Pose(pan, tilt, yaw))
            wanted, actual = bearing(point - origin), bearing(axes[:, 2])
            pan += wrap_angle(wanted[0] - actual[0])
            tilt += wanted[1] - actual[1]
        return Pose(self.pan.clamp(pan), self.tilt.clamp(tilt), yaw)
