import itertools

import numpy as np
import pytest

from fovsim.head import Frame, Head, Pose, Rig


def pattern(number, size=(48, 32)):
    """The pixels of a `JitteryHead`'s exposure with that number."""
    return (
        ((np.arange(size[0] * size[1] * 3) * 7 + number * 31) % 251).astype(np.uint8).reshape(-1, size[0], 3)
    )


class JitteryHead(Head):
    """Like a real one, it never reads the same time or pose twice."""

    def __init__(self, resolution=(48, 32)):
        self.rig = Rig(**{name: {"resolution": resolution} for name in ("left", "right", "tele")})
        self._pose, self._time, self._rng = Pose(), 5.0, np.random.default_rng(0)
        self._exposures, self.closed = itertools.count(), False

    def move_to(self, pan, tilt, wait=True):
        self._pose = Pose(*self.rig.check_reach(pan, tilt), self._pose.yaw)
        self._time += 0.5

    def turn_to(self, yaw):
        self._pose = self._pose._replace(yaw=yaw)

    def pose(self):
        return self._pose._replace(yaw=self._pose.yaw + self._rng.normal(0, 1e-5))

    def grab(self, camera, resolution=None):
        lens = self.rig.camera(camera)
        lens = lens.resized(*resolution) if resolution else lens
        return Frame(pattern(next(self._exposures), lens.size), self.now(), *self.pose(), lens)

    def grab_stereo(self, resolution=None):
        return self.grab("left", resolution), self.grab("right", resolution)

    def now(self):
        self._time += self._rng.uniform(0, 1e-3)
        return self._time

    def wait(self, seconds):
        self._time += seconds

    def halt(self):
        pass

    def close(self):
        self.closed = True


def tour(head):
    """Uses every call, and yields what each gives as comparable values."""

    def seen(frame):
        return frame.image.tobytes(), frame.time, frame.pose, frame.camera

    yield head.now()
    yield from map(seen, head.grab_stereo())
    head.move_to(0.3, -0.2)
    yield seen(head.grab("tele"))
    yield seen(head.grab("tele"))
    head.wait(0.25)
    yield head.now(), head.now(), head.pose(), head.pose()
    head.move_to(-0.5, 0.1, wait=False)
    head.turn_to(1.0)
    head.halt()
    yield seen(head.grab("left", (24, 16)))


@pytest.fixture(scope="session")
def kit():
    return type("Kit", (), {"Head": JitteryHead, "tour": tour, "pattern": pattern})


@pytest.fixture(scope="session")
def toured(tmp_path_factory):
    """A recording of the tour, and what the tour saw."""
    from hw_bridge.recording.recorder import Recorder

    path = tmp_path_factory.mktemp("bags") / "tour.mcap"
    with Recorder(JitteryHead(), path, {"seed": 7}, {"notes.txt": b"hello"}) as head:
        return path, list(tour(head))
