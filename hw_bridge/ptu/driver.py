"""Moves the unit, and knows where it is.

The protocol has no checksum, and `* 1200` with a byte lost is a sound reply. So no number is believed on
one reading unless it was the expected one, and no move starts before the unit is known to hold its target.
A D46 may take only ten commands a second, so a saccade has eight: four to start it, two to see that it
arrived, and two after the exposure.
"""

import logging
import math
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from fovsim.head import HeadError, Pose, Rig
from fovsim.head.axis import Axis
from hw_bridge.clock import Clock
from hw_bridge.motors.protocol import Mount
from hw_bridge.ports import Port, WireFault
from hw_bridge.ptu.joint import NAMES, Joint, read_joint
from hw_bridge.ptu.link import Link, Refused, open_port
from hw_bridge.ptu.lost_steps import LostSteps
from hw_bridge.ptu.settings import PtuSettings

Steps = tuple[int, ...]
_POLL_SECONDS = 0.01
_STILL_SECONDS = 0.1  # three steps at the lowest speed
_READ_BACK = {"PP": "PO", "TP": "TO"}
_MOVE_ATTEMPTS = 3
_LATE_READINGS = 8


class PanTiltUnit(Mount):
    """`rig` is the given one with the unit's own steps, limits and ramps.

    Lost steps are noted twice. `lost`, by default in the user's state folder, needs no line to the unit. The
    unit's own speed setting reaches other users, containers and computers.
    """

    settings: PtuSettings

    def __init__(
        self,
        settings: PtuSettings,
        rig: Rig,
        clock: Clock,
        connect: Callable[[PtuSettings], Port] = open_port,
        reset: bool = False,
        lost: LostSteps | None = None,
    ) -> None:
        self.settings, self._clock = settings, clock
        self._lost = lost or LostSteps.of_port(settings.port)
        self._link = link = Link(settings, clock, connect, self._lost)
        self._goal: Steps | None = None
        self._rest: Steps | None = None
        """Where it was last seen to have stopped; None while it may be moving."""
        self._due = self.stopped_at = -math.inf
        self._faults_at_start: int | None = None
        """The link's count when a move began whose arrival is known to be `_due`."""
        try:
            self._greet()
            if reset:
                self._reset(set(NAMES))
            self.joints = (
                self._read_joint("P", rig.pan, settings.pan_sign, settings.pan_zero_deg),
                self._read_joint("T", rig.tilt, settings.tilt_sign, settings.tilt_zero_deg),
            )
            self.rig = rig.model_copy(update={"pan": self.joints[0].axis, "tilt": self.joints[1].axis})
            self._marked = {j.letter for j in self.joints if self._constant(f"{j.letter}S") == j.lost_speed}
            if not reset:
                self._lost.add(self._marked)
            self.halt()
            self._get_ready()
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
        self._goal = self._rest = self._faults_at_start = None
        self._due = -math.inf
        self._link.interrupt("H")
        self._link.exchange(self._stop)

    def close(self) -> None:
        self._link.close()

    def is_at_rest(self) -> bool:
        """Whether it was seen to stop, and nothing has happened on the line since."""
        if self._lost.axes or not self._link.is_quiet():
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

    def _read_joint(self, letter: str, wanted: Axis, sign: int, zero_deg: float) -> Joint:
        return read_joint(letter, self._constant, wanted, sign, zero_deg, self._link.limits == "owner")

    def _get_ready(self) -> None:
        """Sends the unit to where it is, so that the first move need not set speeds or find its start."""
        steps = self._measure()
        angles = map(Joint.to_angle, self.joints, steps)
        if all(j.axis.clamp(angle) == angle for j, angle in zip(self.joints, angles, strict=True)):
            self._send(steps)
        self.finish_move()

    def _stop(self) -> None:
        """Halts, and first brings the unit's own note of lost steps up to date."""
        lost = self._lost.axes
        stale = [joint for joint in self.joints if joint.letter in lost ^ self._marked]
        self._set({f"{j.letter}S": j.lost_speed if j.letter in lost else j.speed for j in stale})
        self._marked = lost
        self._link.ask("H")

    def _set(self, values: dict[str, int]) -> None:
        for command, value in values.items():
            self._link.ask(f"{command}{value}")
        for command, value in () if self.settings.echo else values.items():
            if self._link.ask(_READ_BACK.get(command, command)).number != value:
                raise WireFault(f"it holds another value than '{command}{value}'")

    def _send(self, goal: Steps) -> None:
        """Slaved mode (`S`) holds the targets until `I` releases them.

        Speeds are sent under it too: one wrong byte makes `PS2902` a move.
        """
        link = self._link
        if self._lost.axes or not link.is_quiet():
            self._rest = None
            self._measure()  # hears the news, so that a lost unit is not sent anywhere
        start = self._rest

        def talk() -> None:
            link.ask("S")
            values = {} if link.is_configured else {f"{joint.letter}S": joint.speed for joint in self.joints}
            self._set(values | {"PP": goal[0], "TP": goal[1]})
            link.ask("I")
            link.is_configured = True

        self._rest = None
        link.exchange(talk)
        self._due, self._faults_at_start = self._clock.now(), link.faults if start else None
        if start:
            ends = (Pose(*map(Joint.to_angle, self.joints, steps)) for steps in (start, goal))
            self._due += self.rig.travel_time(*ends)

    def _await_rest(self) -> Steps:
        self._clock.sleep_until(self._due)
        if self._arrived_when_due():
            assert self._goal is not None
            self.stopped_at = self._clock.now()
            return self._goal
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

    def _arrived_when_due(self) -> bool:
        """One reading of each axis will do, if it is the goal, on time, and nothing has gone wrong."""
        link, faults, self._faults_at_start = self._link, self._faults_at_start, None
        if faults != link.faults or not link.is_quiet():
            return False
        steps = link.exchange(lambda: tuple(link.ask(f"{letter}P").number for letter in NAMES))
        return steps == self._goal and faults == link.faults and not self._lost.axes

    def _measure(self) -> Steps:
        """The position, after a recalibration if steps were lost."""
        expected = self._rest or self._goal or (None, None)
        faults = self._link.faults
        for has_reset in (False, True):
            steps = self._link.exchange(lambda: tuple(map(self._position, self.joints, expected)))
            if steps != self._rest or self._link.faults != faults:
                self._rest = None
            if not self._lost.axes:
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
        """The answer that has come three times more often than any other. A fault spoils only its own."""
        readings: Counter[float] = Counter()

        def talk() -> float:
            while True:
                readings[self._link.ask(query).number] += 1
                (value, count), *rivals = readings.most_common(2)
                if count - sum(times for _, times in rivals) >= 3:
                    return value

        return self._link.exchange(talk)

    def _recover_lost_steps(self) -> None:
        if not self._lost.axes:
            return
        problem = (
            f"The pan-tilt unit struck an end stop ({_named(self._lost.axes)}) and has lost its position."
        )
        allowed = self.settings.may_reset
        if not (all(joint.has_whole_travel for joint in self.joints) if allowed is None else allowed):
            if self._marked != self._lost.axes:
                self.halt()
            raise HeadError(f"{problem} Make room for its whole travel, and run `fovsim hw reset`.")
        logging.getLogger("fovsim").warning("%s Recalibrating.", problem)
        self._reset(self._lost.axes)
        self._link.exchange(self._stop)

    def _reset(self, axes: set[str]) -> None:
        """The answer is `!T!T!P!P*` or a plain `*`, and a stored reset mode may leave an axis out.

        An axis that is not heard at both ends has been calibrated if it has returned to step 0.
        """
        link, self._rest, self._faults_at_start = self._link, None, None
        for letter in sorted(axes):
            link.exchange(partial(self._leave_zero, letter))
        heard = link.exchange(link.calibrate)
        link.interrupt("H")  # so that the next exchange sets the modes and speeds again
        unproven = (axes | self._lost.axes) - heard
        missed = {letter for letter in sorted(unproven) if self._constant(f"{letter}P")}
        self._lost.discard(unproven - missed)
        if missed:
            raise HeadError(
                f"The pan-tilt unit's reset left out its {_named(missed)} axis. If it is set to reset only "
                "one, send it `RE` from a terminal. Then run `fovsim hw reset`."
            )

    def _leave_zero(self, letter: str) -> None:
        """A unit that has never calibrated refuses to move, and needs no proof."""
        link = self._link
        link.ask("H")
        link.ask("I")
        if not link.ask(f"{letter}P").number:
            with suppress(Refused):
                link.ask(f"{letter}P1")
                self._clock.sleep(_STILL_SECONDS)


def _named(axes: set[str]) -> str:
    return " and ".join(NAMES[letter] for letter in sorted(axes))
