"""A `Head` that passes each call on to another, and writes it to a ROS 2 bag."""

import atexit
import json
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fovsim.gaze.events import Detection
from fovsim.head import Frame, Head, HeadError, Pose
from fovsim.head.protocol import check_new_recording
from fovsim.inputs.errors import InputError
from fovsim.inputs.writing import Outputs
from hw_bridge import messages
from hw_bridge.recording.contents import CALLS, MANIFEST, MAX_RECORD_BYTES, VERSION, Call, Shot
from hw_bridge.recording.writer import BagWriter

_MOST_UNWRITTEN_CALLS = 100


class Recorder(Head):
    """Each frame is in the file before the caller has it. The head is asked for nothing extra but the time.

    `settings` (plain JSON values) and `files` (bytes by name) are stored for whoever replays it.
    `close` closes the head too; `finish` closes only the bag, and later calls just pass through.
    A file that it may `overwrite` stays until then.
    """

    def __init__(
        self,
        head: Head,
        path: str | Path,
        settings: Mapping[str, Any] | None = None,
        files: Mapping[str, bytes] | None = None,
        overwrite: bool = False,
    ) -> None:
        self.head, self.rig, self.path = head, head.rig, check_new_recording(path, overwrite)
        start = float(head.now())
        manifest = {"version": VERSION, "rig": self.rig.model_dump(mode="json"), "start": start}
        text = json.dumps({**manifest, "settings": dict(settings or {})}, allow_nan=False)
        for name, data in (files or {}).items():
            if name == MANIFEST or len(data) >= MAX_RECORD_BYTES - 1024:
                raise InputError(f"Cannot store '{name}': the name is taken, or it is over 512 MiB.")
        self._epoch = time.time_ns() - round(start * 1e9)  # to tf, time 0 would mean "the latest"
        self._calls: list[Call] = []
        self._found: list[Detection] = []
        self._posed_at, self._lock = -1, threading.RLock()
        self._bag: BagWriter | None = None
        self._replacement = Outputs()
        began = self._stamp(start)
        with self._writing():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            file = self._replacement.draft_of(self.path) if overwrite and self.path.exists() else self.path
            self._bag = BagWriter(file, began, {MANIFEST: text.encode(), **(files or {})})
            self._bag.write(messages.TF_STATIC, messages.static_transforms(self.rig, began), began)
            self._write_detections(self._bag, began)
            self._bag.flush()
        atexit.register(self.finish, complete=False)

    def move_to(self, pan: float, tilt: float, wait: bool = True) -> None:
        self.head.move_to(pan, tilt, wait)
        self._note("move_to", (pan, tilt, wait))

    def turn_to(self, yaw: float) -> None:
        self.head.turn_to(yaw)
        self._note("turn_to", (yaw,))

    def pose(self) -> Pose:
        pose = self.head.pose()
        self._note("pose", pose)
        return pose

    def zoom_to(self, fov: float, wait: bool = True) -> None:
        self.rig.check_zoom(fov)  # a head without one need not have the method
        self.head.zoom_to(fov, wait)
        self._note("zoom_to", (fov, wait))

    def zoom(self) -> float:
        if self.rig.zoom is None:
            return super().zoom()
        self._note("zoom", (fov := self.head.zoom(),))
        return fov

    def grab(self, camera: str, resolution: tuple[int, int] | None = None) -> Frame:
        frame = self.head.grab(camera, resolution)
        self._note("grab", frames={camera: frame})
        return frame

    def grab_stereo(self, resolution: tuple[int, int] | None = None) -> tuple[Frame, Frame]:
        left, right = self.head.grab_stereo(resolution)
        self._note("grab", frames={"left": left, "right": right})
        return left, right

    def now(self) -> float:
        return self._note("now")

    def wait(self, seconds: float) -> None:
        self.head.wait(seconds)
        self._note("wait", (seconds,))

    def halt(self) -> None:
        self.head.halt()
        self._note("halt")

    def add_detection(self, detection: Detection) -> None:
        with self._writing():
            if self._bag:
                self._found.append(detection)
                now = self._stamp(self.head.now())
                self._write_detections(self._bag, now)
                self._flush(self._bag, now)

    def finish(self, complete: bool = True) -> None:
        """Writes the bag's index. `complete` is false for a run that was broken off."""
        with self._writing():
            if bag := self._bag:
                self._note("end", (complete,))
                self._bag = None
                atexit.unregister(self.finish)
                bag.close()
                self._replacement.commit()

    def close(self) -> None:
        self.__exit__(None)

    def __exit__(self, *exception: object) -> None:
        try:
            self.finish(complete=exception[0] is None)
        finally:
            self.head.close()

    def _note(self, name: Any, values: Sequence[float] = (), frames: Mapping[str, Frame] = {}) -> float:
        with self._writing():
            now = self.head.now()
            if not (bag := self._bag):
                return now
            shots = [self._write_frame(bag, camera, frame) for camera, frame in frames.items()]
            self._calls.append(Call(name=name, time=now, values=tuple(values), shots=tuple(shots)))
            if name == "pose":
                self._write_pose(bag, Pose(*values), self._stamp(now))
            if shots or name == "end" or len(self._calls) >= _MOST_UNWRITTEN_CALLS:
                self._flush(bag, self._stamp(now))
            return now

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """After a failure or Ctrl-C in mid-write, nothing more is added: what is whole stays readable."""
        with self._lock:
            try:
                yield
            except BaseException as error:
                bag, self._bag = self._bag, None
                if bag:
                    with suppress(OSError):
                        bag.close(with_index=False)
                self._replacement.discard()
                if isinstance(error, OSError):
                    raise HeadError(f"Cannot record to {self.path}: {error.strerror}.") from None
                raise

    def _stamp(self, seconds: float) -> int:
        return self._epoch + round(seconds * 1e9)

    def _flush(self, bag: BagWriter, now: int) -> None:
        calls, self._calls = self._calls, []
        text = ",".join(call.model_dump_json(exclude_defaults=True) for call in calls)
        bag.write(CALLS, {"data": f"[{text}]"}, now)
        bag.flush()

    def _write_frame(self, bag: BagWriter, name: str, frame: Frame) -> Shot:
        taken = self._stamp(frame.time)
        self._write_pose(bag, frame.pose, taken)
        info = messages.rig_camera_info(self.rig, name, frame.camera, taken)
        bag.write(messages.CAMERA_INFOS[name], info, taken)
        bag.write(messages.IMAGES[name], messages.image(frame.image, taken, name), taken)
        return Shot(name=name, time=frame.time, pose=frame.pose, camera=frame.camera)  # type: ignore[arg-type]

    def _write_pose(self, bag: BagWriter, pose: Pose, when: int) -> None:
        if when != self._posed_at:  # tf warns of a repeated stamp
            self._posed_at = when
            bag.write(messages.JOINT_STATES, messages.joint_state(pose, when), when)
            bag.write(messages.TF, messages.moving_transforms(pose, when), when)

    def _write_detections(self, bag: BagWriter, now: int) -> None:
        bag.write(messages.DETECTIONS, messages.detections(self._found, now), now)
        bag.write(messages.MARKERS, messages.markers(self._found, now), now)
