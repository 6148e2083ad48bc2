"""The `Head` that real devices make up."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

import cv2
import numpy as np

from fovsim.gaze.events import Detection
from fovsim.head import Frame, HeadError, Pose
from fovsim.head.protocol import ExposingHead
from fovsim.head.rig import check_resolution
from fovsim.head.zoom import magnification, magnified
from hw_bridge.base import TurningBase
from hw_bridge.cameras.device import CameraDevice, Shot
from hw_bridge.clock import Clock
from hw_bridge.eye_order import eye_order
from hw_bridge.motors.protocol import Mount

_ATTEMPTS = 3
_POLL_SECONDS = 0.02
_TURN_SLACK_SECONDS = 5
_RESTLESS = "The pan-tilt unit cannot confirm that it stood still. Check its cable."


class HardwareHead(ExposingHead):
    """A grab waits until the head has settled. Whatever interrupts an action halts the head.

    `cameras` has the keys of the rig file's `hardware` section. `resources` closes the devices.
    """

    def __init__(
        self,
        mount: Mount,
        cameras: Mapping[str, CameraDevice],
        base: TurningBase | None,
        clock: Clock,
        resources: ExitStack,
    ) -> None:
        self.mount, self.cameras, self.base, self.clock = mount, cameras, base, clock
        slowest = min(camera.frame_rate for camera in cameras.values())
        self.rig = mount.rig.model_copy(update={"frame_rate": slowest})
        self.refuses_crossed_eyes = True
        """Each stereo pair is checked, until one has shown the eyes to be in order."""
        self._resources, self._opened = resources, clock.now()
        self._turned_at = -math.inf
        self._closed = False

    def move_to(self, pan: float, tilt: float, wait: bool = True) -> None:
        self.rig.check_reach(pan, tilt)
        with self._acting():
            self.mount.start_move(pan, tilt)
            if wait:
                self._settle()

    def turn_to(self, yaw: float) -> None:
        self.rig.check_turn(yaw)
        with self._acting():
            if self.base:
                self.base.start_turn(yaw)
            self._settle()

    def pose(self) -> Pose:
        with self._acting():
            return self._pose()

    def zoom(self) -> float:
        if self.rig.zoom is None:
            return super().zoom()
        with self._acting():
            return magnified(self.rig.zoom.limits[1], self.mount.zoom())

    def now(self) -> float:
        return self.clock.now() - self._opened

    def wait(self, seconds: float) -> None:
        self._check_wait(seconds)
        with self._acting():
            self.clock.sleep(seconds)

    def announce(self, found: Sequence[Detection]) -> None:
        self.mount.announce(found)

    def halt(self) -> None:
        if self._closed:
            return
        try:
            if self.base:
                self.base.halt()
        finally:
            self.mount.halt()

    def close(self) -> None:
        with self._resources:
            try:
                with suppress(HeadError):  # it may be closing because the unit is gone
                    self.halt()
            finally:
                self._closed = True

    @contextmanager
    def _acting(self) -> Iterator[None]:
        if self._closed:
            raise HeadError("This head is closed. Open another.")
        try:
            yield
        except BaseException:
            with suppress(HeadError):
                self.halt()
            raise

    def _pose(self) -> Pose:
        return Pose(*self.mount.angles(), self.base.yaw() if self.base else 0.0)

    def _move_zoom(self, fov: float, wait: bool) -> None:
        assert self.rig.zoom
        with self._acting():
            self.mount.start_zoom(magnification(self.rig.zoom.limits[1], fov))
            if wait:
                self._settle()

    def _settle(self) -> None:
        if self.base and self.rig.base:
            seconds = 2 * 180 / self.rig.base.speed_deg + _TURN_SLACK_SECONDS
            deadline = self.clock.now() + seconds
            while self.base.is_turning():
                if self.clock.now() > deadline:
                    raise HeadError(f"The base is still turning after {seconds:.0f} s. Check base.speed_deg.")
                self.clock.sleep(_POLL_SECONDS)
                self._turned_at = self.clock.now()
        for _ in range(_ATTEMPTS):
            self.mount.finish_move()
            self.clock.sleep_until(max(self.mount.stopped_at, self._turned_at) + self.rig.settle_seconds)
            if self.mount.is_at_rest():
                return
        raise HeadError(_RESTLESS)

    def _expose(self, names: tuple[str, ...], resolution: tuple[int, int] | None) -> list[Frame]:
        devices = [name if name in self.cameras else "stereo" for name in map(self.rig.device_of, names)]
        size = None if resolution is None else check_resolution(resolution)
        with self._acting():
            for _ in range(_ATTEMPTS):
                self._settle()
                pose, zoom = self._pose(), self.zoom()
                shots = {device: self.cameras[device].grab()[0] for device in dict.fromkeys(devices)}
                if self.mount.has_stayed():
                    break
            else:
                raise HeadError(_RESTLESS)
        frames = [self._frame(n, d, shots[d], pose, zoom) for n, d in zip(names, devices, strict=True)]
        if len(frames) == 2 and self.refuses_crossed_eyes:
            self._check_eye_order(*frames)
        return [_resized(frame, size) for frame in frames] if size else frames

    def _frame(self, name: str, device: str, shot: Shot, pose: Pose, zoom: float) -> Frame:
        camera, image = self.rig.camera(name, zoom), shot.rgb(len(shot.eyes) - 1 if name == "right" else 0)
        crop = self.rig.crop
        if image.shape[1::-1] != self.cameras[device].size:
            height, width = image.shape[:2]
            real = self.rig.device_of(name)
            key = "crop.sensor" if crop and real == "left" else f"{real}.resolution"
            raise HeadError(f"The {real} camera gives {width}×{height} pixels. Set {key} to that.")
        if crop and name == "tele":
            left, top = crop.corner(self.rig.camera("left"))
            image = _scaled(image, crop.sensor)[top : top + camera.height, left : left + camera.width].copy()
        return Frame(_scaled(image, camera.size), shot.time - self._opened, *pose, camera)

    def _check_eye_order(self, left: Frame, right: Frame) -> None:
        """With crossed eyes nothing has a range, and a search would end quietly with nothing found."""
        order = eye_order(left, right)
        if order and order.crossed:
            remedy = "Exchange hardware.left and hardware.right"
            if stereo := self.cameras.get("stereo"):
                remedy = f"Set hardware.stereo.swap_eyes to {str(not stereo.settings.swap_eyes).lower()}"
            raise HeadError(
                f"The stereo eyes are crossed: the median disparity is {order.disparity:+.1f} px. {remedy}, "
                "and run `fovsim hw check`. If they are not, calibrate the pair."
            )
        self.refuses_crossed_eyes = not order or order.crossed is None


def _scaled(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return image if image.shape[1::-1] == size else cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _resized(frame: Frame, size: tuple[int, int]) -> Frame:
    if size == frame.camera.size:
        return frame
    return replace(frame, image=_scaled(frame.image, size), camera=frame.camera.resized(*size))
