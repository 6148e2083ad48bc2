"""The simulated `Head`. Its clock counts what each action would take on a robot, never wall time."""

import hashlib
import math
from dataclasses import replace
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from fovsim.head import Camera, Frame, HeadError, Pose
from fovsim.head.camera import wrap_angle
from fovsim.head.protocol import ExposingHead
from fovsim.head.rig import check_resolution
from fovsim.head.zoom import Zoom
from fovsim.sim.effects.cameras import draw_processors
from fovsim.sim.motor import motors_of, move, move_by, next_frame, position, true_position
from fovsim.sim.render.base import Renderer
from fovsim.sim.scenario.randomisation import CameraError, draw_faults
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.sensor import expose


class ZoomMotor:
    def __init__(self, zoom: Zoom, fov: float) -> None:
        self._zoom, self._start, self.target = zoom, fov, fov
        self._start_time = self.arrival = -math.inf

    def move(self, target: float, now: float) -> None:
        self._start, self.target, self._start_time = self.field(now), target, now
        self.arrival = now + self._zoom.travel_time(self._start, target)

    def field(self, time: float) -> float:
        if time >= self.arrival:
            return self.target
        return self._zoom.field_after(self._start, self.target, time - self._start_time)


_resized = lru_cache(maxsize=32)(Camera.resized)


class SimHead(ExposingHead):
    def __init__(self, scenario: Scenario, renderer: Renderer, seed: int) -> None:
        self.rig = rig = scenario.rig
        self._renderer, self._seed = renderer, seed
        self._faults = faults = draw_faults(scenario.randomise, seed)
        noise = {name: getattr(scenario.sensor, name) * faults.noise for name in ("shot_noise", "read_noise")}
        self._sensor = scenario.sensor.model_copy(update=noise)
        self._processors = draw_processors(scenario.camera, seed)
        self._exposures: WeakKeyDictionary[Frame, tuple[Pose, CameraError | None]] = WeakKeyDictionary()
        self._motors = motors_of(rig, faults.backlash)
        self._lens = ZoomMotor(rig.zoom, rig.camera("tele").fov[0]) if rig.zoom else None
        self._time = 0.0
        self._closed = False

    def move_to(self, pan: float, tilt: float, wait: bool = True) -> None:
        self._check_open()
        angles = self.rig.check_reach(pan, tilt)
        self._lag()
        for motor, angle in zip(self._motors, angles, strict=False):
            move(motor, angle, self._time)
        if wait:
            self._wait_until_settled()

    def turn_to(self, yaw: float) -> None:
        self._check_open()
        self.rig.check_turn(yaw)
        self._lag()
        base = self._motors[2]
        move_by(base, float(yaw), wrap_angle(yaw - position(base, self._time)), self._time)
        self._wait_until_settled()

    def pose(self) -> Pose:
        return self._measured_pose(self._time)

    def zoom(self) -> float:
        return self._lens.field(self._time) if self._lens else super().zoom()

    def now(self) -> float:
        return self._time

    def wait(self, seconds: float) -> None:
        self._check_open()
        self._check_wait(seconds)
        self._advance_to(self._time + seconds)

    def halt(self) -> None:
        for motor in self._motors:
            move(motor, position(motor, self._time), self._time)
        if self._lens:
            self._lens.move(self.zoom(), self._time)

    def close(self) -> None:
        self._closed = True
        self._renderer.world.close()

    def as_it_was(self, frame: Frame) -> Frame | None:
        """For ground truth: one of this head's frames, with its true camera and pose. None for any other."""
        if frame not in self._exposures:
            return None
        pose, error = self._exposures[frame]
        camera = error.applied_to(frame.camera) if error else frame.camera
        return replace(frame, pan=pose.pan, tilt=pose.tilt, yaw=pose.yaw, camera=camera)

    def picture(
        self,
        name: str,
        camera: Camera,
        poses: tuple[Pose, Pose, Pose],
        moment: str,
        shutter: float | None = None,
    ) -> np.ndarray:
        """What that camera's sensor delivers, with this episode's faults. `moment` seeds the noise."""
        sensor = (
            self._sensor if shutter is None else self._sensor.model_copy(update={"shutter_seconds": shutter})
        )
        key = int.from_bytes(
            hashlib.blake2b(f"{self._seed} {name} {moment}".encode(), digest_size=8).digest()
        )
        spec, processor = self.rig.spec(name), self._processors[self.rig.device_of(name)]
        if self.rig.crop and name == "left":  # scaling the sensor's picture down averages its noise
            spec = spec.model_copy(update={"resolution": self.rig.crop.sensor})
        return expose(self._renderer, sensor, spec, camera, poses, key, self.error_of(name), processor)

    def error_of(self, name: str) -> CameraError | None:
        """Two views from one camera are wrong alike."""
        return self._faults.cameras.get(self.rig.device_of(name))

    def _move_zoom(self, fov: float, wait: bool) -> None:
        self._check_open()
        assert self._lens
        if not math.isclose(fov, self._lens.target):
            self._lag()
            self._lens.move(fov, self._time)
        if wait and self._lens.arrival > self._time:
            self._advance_to(self._lens.arrival)

    def _lag(self) -> None:
        if self._faults.latency:
            self._advance_to(self._time + self._faults.latency)

    def _check_open(self) -> None:
        if self._closed:
            raise HeadError("This head is closed. Open another.")

    def _wait_until_settled(self) -> None:
        self._advance_to(max(self._time, *(motor.settled_at for motor in self._motors)))

    def _advance_to(self, time: float) -> None:
        world = self._renderer.world
        elapsed, self._time = time - self._time, time
        world.advance(elapsed)
        if world.shared:
            world.pose_robot(self._true_pose(time))

    def _measured_pose(self, time: float) -> Pose:
        return Pose(*[position(motor, time) for motor in self._motors])

    def _true_pose(self, time: float) -> Pose:
        return Pose(*[true_position(motor, time) for motor in self._motors])

    def _expose(self, names: tuple[str, ...], resolution: tuple[int, int] | None) -> list[Frame]:
        """Waits for the free-running cameras' next exposure, and for its read-out."""
        self._check_open()
        cameras = [self.rig.camera(name, self.zoom()) for name in names]
        if resolution is not None:
            cameras = [_resized(camera, *check_resolution(resolution)) for camera in cameras]
        number = next_frame(self._time, self.rig.frame_rate)
        start, shutter = number / self.rig.frame_rate, self._sensor.shutter_seconds
        middle = start + shutter / 2
        self._advance_to(middle)
        measured = self._measured_pose(middle)
        poses = (self._true_pose(middle),) * 3
        if any(motor.settled_at > start for motor in self._motors):
            poses = self._true_pose(start), poses[1], self._true_pose(start + shutter)
        frames = []
        for name, camera in zip(names, cameras, strict=True):
            image = self.picture(name, camera, poses, str(number))
            frames.append(Frame(image, middle, *measured, camera))
            self._exposures[frames[-1]] = poses[1], self.error_of(name)
        self._advance_to((number + 1) / self.rig.frame_rate + self._faults.latency)
        return frames
