"""Seeded faults between the ROS 2 driver and a stand-in robot, judged by what the robot really did.

python -m benchmarks.ros_faults [--trials 100] [--first 0]

It runs on virtual time, and needs no ROS. Each trial draws the robot's clock, whether its cameras have noise,
a dozen calls of the head, and a fault's topics, start, length and size.
"""

import argparse
import logging
import math
import random
from bisect import bisect
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from benchmarks.measure import print_table
from benchmarks.stand_in.robot import IMAGES, NECK, PAN_ZERO, STATES, TURRET, Angles, Lens, Robot
from benchmarks.stand_in.virtual import RIG, VirtualLink
from fovsim.head import Frame, HeadError
from fovsim.head.rig_file import RigFile, load_rig_file
from fovsim.inputs.settings import merge

LINK_FAULTS = ("dropped", "cut", "late", "ever later", "repeated", "replayed", "reordered")
KINDS = (
    *LINK_FAULTS,
    "two of those",
    "frozen camera",
    "clock jump",
    "camera's clock jump",
    "dead controller",
    "moved by another node",
)
VIOLATIONS = ("hang", "stale frame", "wrong pose", "blind command", "stays broken")
DEADLINE = 60.0
_TOPICS = [STATES], [IMAGES["tele"]], [IMAGES["right"]], list(IMAGES.values()), [NECK, TURRET]
_BITS, _SIZE = 16, (64, 32)
_JITTER = math.radians(0.1)
_WIRE_SECONDS = 0.01


class Hang(BaseException):
    """Not an Exception, so that no driver can swallow it."""


class NumberedPictures:
    """Each picture shows its number in stripes, so the moment and the pose of any frame can be looked up."""

    def __init__(self, has_noise: bool = True) -> None:
        self.has_noise = has_noise
        self._exposures: list[tuple[float, Angles]] = []

    def draw(self, name: str, angles: Angles, time: float) -> np.ndarray:
        last_time, last_angles = self._exposures[-1] if self._exposures else (None, None)
        if angles != last_angles or (self.has_noise and time != last_time):
            self._exposures.append((time, angles))
        stripes = 255 * (len(self._exposures) >> np.arange(_BITS) & 1).astype(np.uint8)
        return np.tile(stripes.repeat(_SIZE[0] // _BITS)[:, None], (_SIZE[1], 1, 3))

    def exposure(self, frame: Frame) -> tuple[float, Angles]:
        bits = frame.image[0, 1 :: _SIZE[0] // _BITS, 1] > 127
        return self._exposures[int(bits @ (1 << np.arange(_BITS))) - 1]

    def robot(self, **habits: Any) -> Robot:
        focals = {"left": 35.0, "right": 35.0, "tele": 730.0}
        lenses = {name: Lens(*_SIZE, f, (0,) * 5, 0.12 * (name == "right")) for name, f in focals.items()}
        return Robot(self.draw, lenses, **habits)


_stand_in_rig = cache(lambda: load_rig_file(RIG))


def rig_with(**hardware: Any) -> RigFile:
    return replace(_stand_in_rig(), sections=merge(_stand_in_rig().sections, {"hardware": hardware}))


class Trial:
    def __init__(self, kind: str, seed: int) -> None:
        self.kind, self.chance = kind, random.Random(f"{kind} {seed}")
        self.counts: Counter[str] = Counter()
        self.pictures = NumberedPictures(has_noise=self.chance.random() < 0.75)
        own = {"own_clock": kind == "camera's clock jump"}
        self.robot = self.pictures.robot(
            clock_offset=self.chance.choice((5e3, 1.8e9)),
            clock_rate=1 + self.chance.uniform(-3e-4, 3e-4),
            camera_offset=self.chance.choice((0, 0, 400, -400)),
        )
        self.link = VirtualLink(self.robot)
        self.clock, self._limit = self.link.clock, math.inf
        self.head = self.link.open_head(rig_with(stereo=own, tele=own))
        self.clock.every(1, self._check_deadline)

    def run(self) -> Counter[str]:
        start, seconds = self.chance.uniform(0, 5), self.chance.choice((0.3, 1, 3, 10))
        self.clock.after(start, self._begin)
        self.clock.after(start + seconds, self._end)
        over = self.clock.now() + start + seconds + 5
        try:
            for _ in range(12):
                self._call(
                    self.chance.choice((self._move, self._move, self._turn, self._pose, *[self._grab] * 4))
                )
            self._limit = math.inf
            self.clock.sleep_until(over)
            self.counts["stays broken"] += not all(map(self._call, (self._move, self._turn, self._grab)))
        except Hang:
            self.counts["hang"] += 1
        heard = self.link.arrivals[STATES]
        for sent, _, _ in self.link.published:
            self.counts["blind command"] += heard[bisect(heard, sent) - 1] < sent - _WIRE_SECONDS
        return +self.counts

    def _call(self, call: Callable[[], None]) -> bool:
        self._limit = self.clock.now() + DEADLINE
        try:
            call()
        except HeadError:
            self.counts["errors"] += 1
            return False
        return True

    def _check_deadline(self) -> None:
        if self.clock.now() > self._limit:
            raise Hang

    def _move(self) -> None:
        goal, wait = (self.chance.uniform(-0.3, 0.3) for _ in range(2)), self.chance.random() < 0.7
        self.head.move_to(*goal, wait=wait)

    def _turn(self) -> None:
        self.head.turn_to(self.chance.uniform(-0.3, 0.3))

    def _pose(self) -> None:
        """Each angle must be one that its joint had during the call."""
        asked, pose = self.clock.now(), self.head.pose()
        true = np.array(
            [self.robot.angles(t) for t in np.arange(asked - _WIRE_SECONDS, self.clock.now(), 0.002)]
        )
        self.counts["wrong pose"] += not (
            (true.min(0) - _JITTER < pose) & (pose < true.max(0) + _JITTER)
        ).all()

    def _grab(self) -> None:
        asked = self.clock.now()
        for frame in self.head.grab_stereo() if self.chance.random() < 0.4 else [self.head.grab("tele")]:
            exposed, angles = self.pictures.exposure(frame)
            # Without noise, nothing tells a frozen camera from a working one until the picture should change.
            slack = 0 if self.pictures.has_noise or self.kind != "frozen camera" else 2 / frame.camera.fx
            self.counts["frames"] += 1
            self.counts["stale frame"] += self.pictures.has_noise and exposed < asked
            self.counts["wrong pose"] += bool(np.abs(np.subtract(angles, frame.pose)).max() > _JITTER + slack)

    def _begin(self) -> None:
        chance, robot = self.chance, self.robot
        jump = chance.choice((-1, 1)) * chance.choice((0.05, 0.5, 1.2, 4, 20, 3600))
        if self.kind in (*LINK_FAULTS, "two of those"):
            kinds = [self.kind] if self.kind in LINK_FAULTS else chance.sample(LINK_FAULTS, 2)
            first, second = self._delays(kinds[0]), self._delays(kinds[1]) if kinds[1:] else lambda _: [0.0]
            self.link.delays = lambda topic: [one + other for one in first(topic) for other in second(topic)]
        elif self.kind == "frozen camera":
            robot.frozen = dict.fromkeys(chance.sample(list(IMAGES), 2))
        elif self.kind == "clock jump":
            robot.clock_offset += jump
        elif self.kind == "camera's clock jump":
            robot.camera_offset += jump
        elif self.kind == "dead controller":
            for controller in robot.controllers.values():
                controller.is_active = False
                controller.go(controller.at(self.clock.now()), self.clock.now(), 0.1)
        else:
            elsewhere = 0.02, chance.uniform(-0.1, 0.1), PAN_ZERO + chance.uniform(-0.1, 0.1)
            topic, goal = chance.choice(((NECK, elsewhere), (TURRET, elsewhere[1:2])))
            robot.controllers[topic].go(goal, self.clock.now(), chance.uniform(0.1, 1))

    def _delays(self, kind: str) -> Callable[[str], list[float]]:
        chance, began = self.chance, self.clock.now()
        topics = {topic for group in chance.sample(_TOPICS, chance.randint(1, 5)) for topic in group}
        size, share = chance.choice((0.1, 0.4, 1, 2.5)), chance.choice((0.2, 0.6, 0.9))
        delays = {
            "dropped": lambda: [] if chance.random() < share else [0.0],
            "cut": list,
            "late": lambda: [size],
            "ever later": lambda: [min(share * (self.clock.now() - began), size)],
            "repeated": lambda: [0.0, chance.uniform(0, size)],
            "replayed": lambda: [0.0, size] if self.clock.now() < began + size else [],
            "reordered": lambda: [chance.uniform(0, size)],
        }[kind]
        return lambda topic: delays() if topic in topics else [0.0]

    def _end(self) -> None:
        self.link.delays, self.robot.frozen = lambda topic: [0.0], {}
        for controller in self.robot.controllers.values():
            controller.is_active = True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=100, help="of each kind")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    seeds, columns = (
        range(arguments.first, arguments.first + arguments.trials),
        ("frames", "errors", *VIOLATIONS),
    )
    totals = (sum((Trial(kind, seed).run() for seed in seeds), Counter()) for kind in KINDS)
    rows = ((kind, *(total[column] for column in columns)) for kind, total in zip(KINDS, totals, strict=True))
    print_table(("Fault", *columns), rows)


if __name__ == "__main__":
    main()
