"""What the stack believes about a head: cameras, limits and declared times."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, SerializerFunctionWrapHandler, field_validator, model_serializer, model_validator

from fovsim.head.aiming import aim
from fovsim.head.axis import Axis, TiltAxis
from fovsim.head.camera import Camera, Pose, Vector
from fovsim.head.distortion import COUNTS, FISHEYE, PLUMB_BOB, reach
from fovsim.head.zoom import Zoom
from fovsim.inputs.errors import HeadError, InputError, unknown_name
from fovsim.inputs.settings import Settings, merge

CAMERA_NAMES = ("left", "right", "tele")
MAX_IMAGE_SIDE = 4096
Side = Annotated[int, Field(ge=32, le=MAX_IMAGE_SIDE)]
SensorSide = Annotated[int, Field(ge=64, le=16384)]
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
    fixed: bool = False
    """Whether it stands on the base, beside the pan-tilt unit."""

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
        return Camera(*lens, self.distortion, self.position, (left, up, roll), pivot_height, self.fixed)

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
    def _omit_later_fields(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Stored studies, recordings and recognisers are matched by this, so it stays as they hold it."""
        values = dump(self)
        if self.distortion_model == PLUMB_BOB:
            values.pop("distortion_model", None)
        if not self.fixed:
            values.pop("fixed", None)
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


def with_default_cameras(values: Mapping[str, Any]) -> dict[str, Any]:
    """One camera that gives both views has no fellows, unless they are stated."""
    absent = ["right", "tele"] if values.get("crop") else ["right"] if values.get("left", {}) is None else []
    defaults = {
        name: None if name in absent and name not in values else spec
        for name, spec in DEFAULT_CAMERAS.items()
    }
    return merge(defaults, values)


class Crop(Settings):
    """The narrow view as a window on the wide camera's sensor, at its full detail."""

    sensor: tuple[SensorSide, SensorSide]
    """All its pixels. The wide view is these, scaled down to `left.resolution`."""
    window: tuple[Side, Side] = (640, 480)

    def corner(self, wide: Camera) -> tuple[int, int]:
        """Left and top, so that the window lies round the optical axis."""
        sensor = wide.resized(*self.sensor)
        wanted = np.rint(np.array([sensor.cx, sensor.cy]) - np.subtract(self.window, 1) / 2)
        left, top = wanted.clip(0, np.subtract(self.sensor, self.window)).astype(int).tolist()
        return left, top

    def of(self, wide: CameraSpec) -> CameraSpec:
        lens = wide.camera().resized(*self.sensor).cropped(*self.corner(wide.camera()), *self.window)
        window = {"resolution": self.window, "fov_deg": lens.fov_deg, "principal_point": (lens.cx, lens.cy)}
        return wide.model_copy(update={**window, "pixel_aspect": lens.fy / lens.fx})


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
    """Every rig has a wide view, "left", and a narrow one, "tele". `spec` and `camera` describe them."""

    left: CameraSpec | None
    """None if the wide view is the telephoto's `zoom` at its widest."""
    right: CameraSpec | None
    """None without stereo."""
    tele: CameraSpec | None
    """None if the narrow view is a `crop`."""
    zoom: Zoom | None = None
    """Of the telephoto, which starts at `tele.fov_deg`."""
    crop: Crop | None = None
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
        return with_default_cameras(values) if isinstance(values, dict) else values

    @model_validator(mode="after")
    def _check_roles(self) -> Self:
        if self.left is None and (self.zoom is None or self.right):
            raise ValueError("'left: null' is for one zoom camera. Describe the 'zoom', and give no 'right'")
        if (self.tele is None) != (self.crop is not None) or (self.crop and self.zoom):
            raise ValueError("give either 'tele', which may have a 'zoom', or a 'crop' with 'tele: null'")
        if self.spec("tele").fixed:
            raise ValueError("the narrow view must pan and tilt. Remove 'fixed' from its camera")
        return self

    @model_validator(mode="after")
    def _check_pair(self) -> Self:
        if self.left and self.right:
            if self.left.position[1] - self.right.position[1] < 0.005:
                raise ValueError("left.position must be at least 5 mm to the left (+y) of right.position")
            if self.left.fixed != self.right.fixed:
                raise ValueError("only one eye is fixed. Fix both, or say 'right: null' if there is no pair")
        return self

    @model_validator(mode="after")
    def _check_zoom(self) -> Self:
        if self.zoom and self.tele:
            if not self.zoom.narrowest_deg <= self.tele.fov_deg <= self.zoom.widest_deg:
                raise ValueError(
                    f"tele.fov_deg, {self.tele.fov_deg:g}, is the zoom's usual field. Give one from "
                    "zoom.narrowest_deg to zoom.widest_deg"
                )
            if self.tele.distortion_model != PLUMB_BOB:
                raise ValueError(f"a zoom needs 'tele.distortion_model: {PLUMB_BOB}'")
            with np.errstate(all="ignore"):
                if _folds(self._zoomed(self.zoom.widest_deg).camera()):
                    raise ValueError("zoom.distortion folds the image's corners over. Use a weaker k1")
        return self

    @model_validator(mode="after")
    def _check_crop(self) -> Self:
        if self.crop and self.left:
            sensor, scales = self.crop.sensor, np.divide(self.crop.sensor, self.left.resolution)
            if scales.min() <= 1 or abs(scales[0] / scales[1] - 1) > 0.005:
                raise ValueError(
                    f"left.resolution is crop.sensor scaled down. Give it that shape, as in "
                    f"[{sensor[0] // 4}, {sensor[1] // 4}]"
                )
            if (np.array(self.crop.window) >= sensor).any():
                raise ValueError("crop.window must be smaller than crop.sensor")
        return self

    @model_serializer(mode="wrap")
    def _omit_absent_parts(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """As for a camera: what stored files hold must match."""
        return {key: value for key, value in dump(self).items() if value or key not in ("zoom", "crop")}

    @property
    def camera_names(self) -> tuple[str, ...]:
        return CAMERA_NAMES if self.right else ("left", "tele")

    def device_of(self, name: str) -> str:
        """The camera that really takes the pictures of a view. One may take both."""
        self._check_name(name)
        return name if getattr(self, name) else "tele" if name == "left" else "left"

    def spec(self, name: str) -> CameraSpec:
        """Also of a view that another camera gives."""
        spec = getattr(self, device := self.device_of(name))
        if device == name:
            return spec
        if self.crop:
            return self.crop.of(spec)
        assert self.zoom
        return self._zoomed(self.zoom.widest_deg)

    @cached_property
    def cameras(self) -> dict[str, Camera]:
        return {name: self.spec(name).camera(self.height) for name in self.camera_names}

    def camera(self, name: str, zoom: float | None = None) -> Camera:
        """`zoom` is the field that the zoom lens has, in radians. It changes only a view through that."""
        self._check_name(name)
        usual = self.cameras[name]
        if zoom is None or not self.has_zoom(name) or math.isclose(zoom, usual.fov[0]):
            return usual
        return self._zoomed(math.degrees(zoom)).camera(self.height)

    def has_zoom(self, name: str) -> bool:
        return self.zoom is not None and self.device_of(name) == "tele"

    def _zoomed(self, fov_deg: float) -> CameraSpec:
        """The widest field's distortion fades by itself, as the picture keeps ever nearer to the axis."""
        assert self.tele and self.zoom
        distortion = self.zoom.distortion if fov_deg > self.tele.fov_deg else self.tele.distortion
        return self.tele.model_copy(update={"fov_deg": fov_deg, "distortion": distortion})

    def _check_name(self, name: str) -> None:
        if name == "right" and self.right is None:
            raise InputError("This rig has no stereo ('right: null'). Use 'left' or 'tele'.")
        if name not in CAMERA_NAMES:
            raise unknown_name("camera", name, self.camera_names)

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

    def check_zoom(self, fov: float) -> float:
        """A field past the limits is refused, unless only by rounding."""
        if self.zoom is None:
            raise HeadError("Cannot zoom: this rig has no 'zoom'.")
        if not math.isclose(self.zoom.clamp(fov), fov):
            limits = "{:.4f} to {:.4f}".format(*self.zoom.limits)
            raise HeadError(f"Cannot zoom to {fov:.4g}: the limits are {limits} radians.")
        return self.zoom.clamp(fov)

    def travel_time(self, start: Pose, end: Pose) -> float:
        """Seconds until pan and tilt have both arrived, before settling."""
        return max(self.pan.travel_time(end.pan - start.pan), self.tilt.travel_time(end.tilt - start.tilt))

    def aim(self, point: np.ndarray, yaw: float = 0.0, camera: str = "tele") -> Pose:
        """The pose, within the limits, that puts a world point on that camera's own optical axis."""
        aimed = self.camera(camera)
        pan, tilt = aim((point - self.pivot).tolist(), yaw, aimed.position, aimed.axis)
        return Pose(self.pan.clamp(pan), self.tilt.clamp(tilt), yaw)
