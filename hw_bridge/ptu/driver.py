"""Moves the unit, and knows where it is.

The protocol has no checksum, and `* 1200` with a byte lost is a sound reply. So no number is believed on
one reading unless it was the expected one, and no move starts before the unit is known to hold its target.
"""

import logging
import math
from collections.abc import Callable
from functools import partial

from fovsim.head import HeadError, Pose, Rig
from hw_bridge.clock import Clock
from hw_bridge.ptu.joint import NAMES, Joint, read_joint
from hw_bridge.ptu.link import Link, Port, open_port
from hw_bridge.ptu.replies import WireFault
from hw_bridge.ptu.settings import PtuSettings

Steps = tuple[int, ...]
_POLL_SECONDS = 0.01
_STILL_SECONDS = 0.1  # three steps at the lowest speed
_READ_BACK = {"PP": "PO", "TP": "TO"}
_MOVE_ATTEMPTS = 3
_LATE_READINGS = 8


class PanTiltUnit:
    """`rig` is the given one with the unit's own steps, limits and ramps."""

    def __init__(
        self,
        settings: PtuSettings,
        rig: Rig,
        clock: Clock,
        connect: Callable[[PtuSettings], Port] = open_port,
        reset: bool = False,
    ) -> None:
        self.settings, self._clock = settings, clock
        self._link = link = Link(settings, clock, connect)
        self._goal: Steps | None = None
        self._rest: Steps | None = None
        """Where it was last seen to have stopped; None while it may be moving."""
        self._due = self.stopped_at = -math.inf
        try:
            self._greet()
            link.limit_hits.clear()  # its calibration at power-up touches the end stops
            if reset:
                self._reset()
            self.joints = (
                read_joint("P", self._constant, rig.pan, settings.pan_sign, settings.pan_zero_deg),
                read_joint("T", self._constant, rig.tilt, settings.tilt_sign, settings.tilt_zero_deg),
            )
            self.rig = rig.model_copy(update={"pan": self.joints[0].axis, "tilt": self.joints[1].axis})
            self.halt()
        except BaseException:
            link.interrupt("H")
            link.close()
            raise

    def start_move(self, pan: float, tilt: float) -> None:
        angles = self.rig.check_reach(pan, tilt)
        goal = tuple(joint.to_steps(angle) for joint, angle in zip(self.joints, angles, strict=True))
        if goal != self._rest or not self.is_at_rest():
            self._send(goal)
        self._goal = goal

    def finish_move(self) -> None:
        """Polls, because the unit's own wait (`A`) would leave it deaf to a halt."""
        if self.is_at_rest():
            return
        for _ in range(_MOVE_ATTEMPTS):
            self._rest = self._await_rest()
            if self._goal in (None, self._rest):
                return
            assert self._goal is not None
            stuck = self._rest
            self._send(self._goal)  # a restart or a corrupted byte took it elsewhere
        raise HeadError(
            f"The pan-tilt unit stops at steps {stuck}, not {self._goal}. Is something in its way?"
        )

    def angles(self) -> tuple[float, float]:
        """Pan and tilt. At rest on a quiet line, this costs no exchange."""
        steps = self._rest if self._rest and self.is_at_rest() else self._measure()
        return self.joints[0].to_angle(steps[0]), self.joints[1].to_angle(steps[1])

    def has_stayed(self) -> bool:
        """Asks the unit whether it is still where it stopped. After a fault nobody can tell."""
        faults, rest = self._link.faults, self._rest
        if self._measure() != rest or self._link.faults != faults:
            self._rest = None
        return self._rest is not None

    def halt(self) -> None:
        self._goal = self._rest = None
        self._due = -math.inf
        self._link.interrupt("H")
        self._link.exchange(partial(self._link.ask, "H"))

    def close(self) -> None:
        self._link.close()

    def is_at_rest(self) -> bool:
        """Whether it was seen to stop, and nothing has happened on the line since."""
        if self._link.limit_hits or not self._link.is_quiet():
            self._rest = None
        return self._rest is not None

    def _greet(self) -> None:
        halt, seconds = partial(self._link.ask, "H"), self.settings.reset_seconds
        try:
            self._link.exchange(halt)
        except HeadError:
            logging.getLogger("fovsim").warning(
                "No pan-tilt unit answers at %s (%d baud). Waiting %g s, in case it is calibrating. "
                "If it is not moving, press Ctrl-C and check the port.",
                *(self.settings.port, self.settings.baud, seconds),
            )
            self._link.exchange(halt, seconds)

    def _send(self, goal: Steps) -> None:
        """Slaved mode (`S`) holds the targets until `I` releases them.

        Speeds are sent under it too: one wrong byte makes `PS2902` a move.
        """
        link, start = self._link, self._rest
        self._recover_lost_steps()

        def talk() -> None:
            link.ask("S")
            values = {} if link.is_configured else {f"{joint.letter}S": joint.speed for joint in self.joints}
            values |= {"PP": goal[0], "TP": goal[1]}
            for command, value in values.items():
                link.ask(f"{command}{value}")
            for command, value in () if self.settings.echo else values.items():
                if link.ask(_READ_BACK.get(command, command)).number != value:
                    raise WireFault(f"it holds another value than '{command}{value}'")
            link.ask("I")
            link.is_configured = True

        self._rest = None
        link.exchange(talk)
        self._due = self._clock.now()
        if start:
            ends = (Pose(*map(Joint.to_angle, self.joints, steps)) for steps in (start, goal))
            self._due += self.rig.travel_time(*ends)

    def _await_rest(self) -> Steps:
        self._clock.sleep_until(self._due)
        longest = max(joint.axis.travel_time(math.tau) for joint in self.joints)
        deadline, previous = self._clock.now() + longest + self.settings.recovery_seconds, None
        late_readings = 0
        while True:
            steps = self._measure()
            if steps != previous:
                previous, self.stopped_at = steps, self._clock.now()
            elif steps == self._goal or self._clock.now() > self.stopped_at + _STILL_SECONDS:
                return steps
            late_readings += self._clock.now() > deadline  # one slow reading may hold a recalibration
            if late_readings > _LATE_READINGS:
                raise HeadError("The pan-tilt unit does not come to rest. Switch it off.")
            self._clock.sleep(_POLL_SECONDS)

    def _measure(self) -> Steps:
        """The position, after a recalibration if steps were lost."""
        expected = self._rest or self._goal or (None, None)
        faults = self._link.faults
        for has_reset in (False, True):
            steps = self._link.exchange(lambda: tuple(map(self._position, self.joints, expected)))
            if steps != self._rest or self._link.faults != faults:
                self._rest = None
            if not self._link.limit_hits:
                return steps
            if not has_reset:
                self._recover_lost_steps()
        raise HeadError("The pan-tilt unit keeps striking its end stops. Clear its way, and check its load.")

    def _position(self, joint: Joint, expected: int | None) -> int:
        """The expected value, or the middle of three readings that could be those of one motion."""
        ask, start = partial(self._link.ask, f"{joint.letter}P"), self._clock.now()
        first = ask().number
        if first == expected and (self._rest or ask().number == expected):
            return round(first)
        first, middle, last = ask().number, ask().number, ask().number
        in_order = (middle - first) * (last - middle) >= 0
        if in_order and abs(last - first) <= 1 + joint.speed * (self._clock.now() - start):
            return round(middle)
        raise WireFault(f"its {NAMES[joint.letter]} readings disagree: {first:g}, {middle:g}, {last:g}")

    def _constant(self, query: str) -> float:
        def talk() -> float:
            readings = {self._link.ask(query).number for _ in range(3)}
            if len(readings) > 1:
                raise WireFault(f"its answers to '{query}' disagree")
            return readings.pop()

        return self._link.exchange(talk)

    def _recover_lost_steps(self) -> None:
        if not self._link.limit_hits:
            return
        axes = " and ".join(NAMES[letter] for letter in sorted(self._link.limit_hits))
        problem = f"The pan-tilt unit struck an end stop ({axes}) and has lost its position."
        allowed = self.settings.may_reset
        if not (all(joint.has_whole_travel for joint in self.joints) if allowed is None else allowed):
            raise HeadError(f"{problem} Make room for its whole travel, and run `fovsim hw reset`.")
        logging.getLogger("fovsim").warning("%s Recalibrating.", problem)
        self._reset()

    def _reset(self) -> None:
        """The answer is `!T!T!P!P*`: here the end stops mean success."""
        self._rest = None

        def talk() -> None:
            self._link.limit_hits.clear()
            try:
                self._link.ask("R", self.settings.reset_seconds)
                if len(self._link.limit_hits) < len(NAMES):
                    raise WireFault("it did not recalibrate both axes")
            finally:
                self._link.limit_hits |= set(NAMES)

        self._link.exchange(talk)
        self._link.limit_hits.clear()
        self._link.interrupt("H")  # so that the next exchange sets the modes and speeds again
