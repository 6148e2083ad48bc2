"""The stand-in on virtual time, joined to the real driver by a link that needs no ROS and can fail."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from benchmarks.stand_in.robot import READ_OUT_SECONDS, STATE_SECONDS, TYPES, Message, Robot
from benchmarks.stand_in.room import robot_in
from fovsim.head.rig_file import RigFile, load_rig_file
from fovsim.head.source import HeadSource
from fovsim.sim.simulation import Simulation
from hw_bridge.clock import VirtualClock
from hw_bridge.head import HardwareHead
from hw_bridge.messages import Fields, Topic, header
from hw_bridge.opening import assemble
from hw_bridge.ros.robot.link import Link, Listener
from hw_bridge.ros.robot.mount import RobotMount
from hw_bridge.settings import hardware_of

RIG = Path(__file__).with_name("rig.yaml")
_WIRE_SECONDS = 0.002


class Agenda(VirtualClock):
    """Does what falls due while it is slept on."""

    def __init__(self) -> None:
        super().__init__()
        self._due: list[tuple[float, int, Callable[[], object]]] = []
        self._order = count()

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        heapq.heappush(self._due, (self._time + seconds, next(self._order), action))

    def every(self, seconds: float, action: Callable[[], object]) -> None:
        self.after(seconds, lambda: (action(), self.every(seconds, action)))

    def sleep(self, seconds: float) -> None:
        self.sleep_until(self._time + seconds)

    def sleep_until(self, moment: float) -> None:
        while self._due and self._due[0][0] <= moment:
            self._time, _, action = heapq.heappop(self._due)
            action()
        super().sleep_until(moment)


def as_message(value: Any) -> Any:
    if isinstance(value, dict):
        return SimpleNamespace(**{name: as_message(each) for name, each in value.items()})
    return list(map(as_message, value)) if isinstance(value, list) else value


class VirtualLink(Link):
    clock: Agenda

    def __init__(self, robot: Robot, clock: Agenda | None = None) -> None:
        self.robot, self.clock, self.types = robot, clock or Agenda(), dict(TYPES)
        self.delays: Callable[[str], Iterable[float]] = lambda topic: [0.0]
        """A message on a topic arrives once after each of these."""
        self.alter: Callable[[str, Any], object] = lambda topic, message: None
        self.published: list[tuple[float, str, Any]] = []
        self.arrivals: defaultdict[str, list[float]] = defaultdict(list)
        self._listeners: dict[str, Listener] = {}
        self.clock.every(STATE_SECONDS, lambda: self._send(robot.states(self.clock.now()), 0))
        self.clock.every(
            1 / robot.frame_rate, lambda: self._send(robot.pictures(self.clock.now()), READ_OUT_SECONDS)
        )

    def open_head(self, file: RigFile) -> HardwareHead:
        hardware, rig, clock = hardware_of(file), file.rig, self.clock
        assert hardware.ros
        self.settings = settings = hardware.ros
        return assemble(
            rig,
            hardware,
            clock,
            None,
            lambda: RobotMount(settings, rig, hardware.cameras(rig), clock, lambda *_: self),
        )

    def offers(self) -> dict[str, str]:
        return self.types

    def subscribe(self, topic: Topic, listener: Listener) -> None:
        self._listeners[topic.name] = listener

    def publish(self, topic: Topic, fields: Fields) -> None:
        message = as_message({"header": header(0), **fields})
        self.published.append((self.clock.now(), topic.name, message))
        if self.is_heard(topic):
            self._carry(topic.name, 0, lambda: self.robot.hear(topic.name, message, self.clock.now()))

    def is_heard(self, topic: Topic) -> bool:
        return topic.name in self.robot.controllers

    def knows(self, topic: Topic) -> bool:
        return True

    def close(self) -> None:
        self._listeners.clear()

    def _send(self, messages: Iterable[Message], wait: float) -> None:
        for topic, values in messages:
            if listener := self._listeners.get(topic):
                self.alter(topic, message := as_message(values))
                self._carry(topic, wait, lambda listener=listener, message=message: listener(message))

    def _carry(self, topic: str, wait: float, deliver: Callable[[], object]) -> None:
        def arrive() -> None:
            self.arrivals[topic].append(self.clock.now())
            deliver()

        for delay in self.delays(topic):
            self.clock.after(wait + _WIRE_SECONDS + delay, arrive)


class StandInSource(HeadSource):
    """Each reset gives a head on a new stand-in, in that seed's room."""

    def __init__(self, scenario: Any = "exit_signs", rig_file: RigFile | None = None, **_: object) -> None:
        self._room, self._file = Simulation(scenario), rig_file or load_rig_file(RIG)
        self.scenario, self.truth = self._room.scenario, self._room.truth
        if self.scenario.rig.base is None:
            hardware = self._file.sections["hardware"]
            sections = {"hardware": {**hardware, "ros": {**hardware["ros"], "base": None}}}
            self._file = replace(
                self._file, rig=self._file.rig.model_copy(update={"base": None}), sections=sections
            )

    def reset(self, seed: int) -> HardwareHead:
        self.link = VirtualLink(robot_in(self._room, seed))
        return self.link.open_head(self._file)

    def close(self) -> None:
        self._room.close()
