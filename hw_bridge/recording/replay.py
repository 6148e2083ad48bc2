"""The `Head` that a recording stands for."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2

from fovsim.head import Frame, HeadError, Pose
from fovsim.head.camera import wrap_angle
from fovsim.head.protocol import ExposingHead, RecordingEndedError
from fovsim.head.rig import check_resolution
from fovsim.head.rig_file import RigFile
from fovsim.head.source import HeadSource
from fovsim.inputs.errors import InputError
from hw_bridge.recording.contents import READINGS, Call, Shot
from hw_bridge.recording.gazes import Gazes
from hw_bridge.recording.reader import BagReader, Entry, Place


class Recording(HeadSource):
    """Each `reset` gives a head at the start of the recording."""

    def __init__(self, path: str | Path) -> None:
        self._bag = BagReader(Path(path))
        self.rig, self.settings = self._bag.manifest.rig, self._bag.manifest.settings

    def file(self, name: str) -> bytes | None:
        """One that the recorder was given."""
        return self._bag.attachment(name)

    def reset(self, seed: int = 0) -> "ReplayHead":
        return ReplayHead(self._bag)

    def close(self) -> None:
        """No file is held open."""


def open_recording(rig_file: RigFile | str | Path | None, **_: object) -> Recording:
    if rig_file is None:
        raise InputError("To replay, give the recording itself as the head, as in --head run.mcap.")
    return Recording(rig_file.path if isinstance(rig_file, RigFile) else rig_file)


class ReplayHead(ExposingHead):
    """While it is asked what the recorded head was, it gives that head's frames, poses and times exactly.

    From the first call that differs, it finds frames by their gaze, and keeps time by the rig's speeds.
    """

    def __init__(self, bag: BagReader) -> None:
        self.rig, self._bag = bag.manifest.rig, bag
        self._script = bag.entries()
        self._next: Entry | None = None
        self._readings: dict[str, deque[Call]] = {name: deque() for name in READINGS}
        self._pose, self._field = Pose(), self.rig.camera("tele").fov[0]
        self._time = self._settled_at = bag.manifest.start
        self._served = 0
        self._in_step, self._has_ended, self._closed = True, False, False
        self._gazes: Gazes | None = None

    def move_to(self, pan: float, tilt: float, wait: bool = True) -> None:
        goal = Pose(*self.rig.check_reach(pan, tilt), self._pose.yaw)

        def is_same(call: Call) -> bool:
            steps = self.rig.pan.quantise(call.values[0]), self.rig.tilt.quantise(call.values[1])
            return (*steps, call.values[2]) == (goal.pan, goal.tilt, wait)

        if not self._follow("move_to", is_same):
            self._travel(self.rig.travel_time(self._pose, goal), wait)
        self._pose = goal

    def turn_to(self, yaw: float) -> None:
        self.rig.check_turn(yaw)
        if not self._follow("turn_to", lambda call: abs(call.values[0] - yaw) < 1e-6) and self.rig.base:
            self._travel(abs(wrap_angle(yaw - self._pose.yaw)) / math.radians(self.rig.base.speed_deg), True)
        self._pose = self._pose._replace(yaw=yaw)

    def pose(self) -> Pose:
        if call := self._reading("pose"):
            self._pose = Pose(*call.values)
        return self._pose

    def zoom_to(self, fov: float, wait: bool = True) -> None:
        self._tele_field = self.rig.check_zoom(fov)
        self._follow("zoom_to", lambda call: math.isclose(call.values[0], fov) and call.values[1] == wait)
        self._move_zoom(self._tele_field, wait)

    def zoom(self) -> float:
        if call := self._reading("zoom"):
            self._field = call.values[0]
        return self._field

    def now(self) -> float:
        if call := self._reading("now"):
            self._time = call.time
        return self._time

    def wait(self, seconds: float) -> None:
        self._check_wait(seconds)
        if not self._follow("wait", lambda call: abs(call.values[0] - seconds) < 1e-6):
            self._time += seconds

    def halt(self) -> None:
        if not self._closed:
            self._follow("halt", lambda call: True)

    def close(self) -> None:
        self._closed = True

    def _upcoming(self) -> Entry | None:
        """The next recorded action. The readings on the way to it are set aside."""
        while self._in_step and self._next is None and (entry := next(self._script, None)):
            if entry[0].name in READINGS:
                self._readings[entry[0].name].append(entry[0])
            else:
                self._next = entry
        return self._next

    def _reading(self, name: str) -> Call | None:
        """Reading more or less often than the recorded run did keeps the replay in step."""
        self._upcoming()
        return self._readings[name].popleft() if self._readings[name] else None

    def _follow(self, name: str, is_same: Callable[[Call], bool]) -> Entry | None:
        """The recorded call, if this one and all before it agree with the recording."""
        if self._closed:
            raise HeadError("This head is closed. Open another.")
        entry, self._next = self._upcoming(), None
        for readings in self._readings.values():
            readings.clear()
        if entry and entry[0].name == name and is_same(entry[0]):
            self._time = entry[0].time
            return entry
        if self._in_step:
            self._in_step = False
            self._has_ended = entry is None or (entry[0].name == "end" and not entry[0].values[0])
        return None

    def _move_zoom(self, fov: float, wait: bool) -> None:
        assert self.rig.zoom
        if not self._in_step:
            self._travel(self.rig.zoom.travel_time(self._field, fov), wait)
        self._field = fov

    def _travel(self, seconds: float, wait: bool) -> None:
        if seconds:
            self._settled_at = max(self._settled_at, self._time + seconds + self.rig.settle_seconds)
        if wait:
            self._time = max(self._time, self._settled_at)

    def _expose(self, names: Sequence[str], resolution: tuple[int, int] | None) -> list[Frame]:
        sizes = [self.rig.camera(name).size for name in names]
        if resolution is not None:
            sizes = [check_resolution(resolution)] * len(names)
        wanted = list(zip(names, sizes, strict=True))
        if entry := self._follow(
            "grab", lambda call: [(s.name, s.camera.size) for s in call.shots] == wanted
        ):
            shots = zip(entry[0].shots, entry[1], strict=True)
            frames = [self._frame(shot, place, shot.camera.size, shot.time) for shot, place in shots]
            self._served += 1
            self._pose = frames[0].pose
            return frames
        if self._has_ended:
            seconds = self._time - self._bag.manifest.start
            raise RecordingEndedError(
                f"{self._bag.path}: the recording was cut short, after {self._served} exposures and about "
                f"{seconds:.1f} s."
            )
        self._gazes = self._gazes or Gazes(self._bag.entries(), self.rig, self._served, self._bag.path)
        found = self._gazes.find(names, sizes, self._pose, self._field)
        self._time = max(self._time, self._settled_at) + 1 / self.rig.frame_rate
        return [self._frame(*held, size, self._time) for held, size in zip(found, sizes, strict=True)]

    def _frame(self, shot: Shot, place: Place, size: tuple[int, int], time: float) -> Frame:
        image, camera = self._bag.image(shot, place), shot.camera
        if size != camera.size:
            image, camera = cv2.resize(image, size, interpolation=cv2.INTER_AREA), camera.resized(*size)
        return Frame(image, time, *shot.pose, camera)
