"""Two Dynamixel servos as `Motors`. Nothing is written to their EEPROM, and closing leaves them holding."""

import logging
import math
import struct
from collections.abc import Callable
from functools import partial

from fovsim.head import HeadError, Rig
from fovsim.head.axis import Axis
from fovsim.inputs.errors import warn_once
from hw_bridge.clock import Clock
from hw_bridge.dynamixel import table
from hw_bridge.dynamixel.bus import Bus
from hw_bridge.dynamixel.settings import DynamixelSettings
from hw_bridge.motors.supervisor import Supervisor, Travel
from hw_bridge.ports import Port

_STEP = math.radians(table.STEP_DEG)
_ORDER = struct.Struct("<3i")  # from PROFILE_ACCELERATION: the profile and the goal
_STATE = struct.Struct("<3i12xi")  # the same, and the present position
_REBOOT_SECONDS = 0.5


class Servo:
    """Call its methods inside the bus's `exchange`. Positions are in steps."""

    def __init__(self, bus: Bus, name: str, number: int, wanted: Axis) -> None:
        self._bus, self._id, self._title = bus, number, f"The {name} servo (ID {number})"
        self._profile = tuple(
            min(max(math.floor(value), 1), table.MOST_PROFILE)
            for value in (
                wanted.acceleration_deg / table.ACCELERATION_DEG,
                wanted.speed_deg / table.VELOCITY_DEG,
            )
        )
        self.axis = wanted.model_copy(
            update={
                "base_speed_deg": table.STEP_DEG,
                "acceleration_deg": self._profile[0] * table.ACCELERATION_DEG,
                "speed_deg": self._profile[1] * table.VELOCITY_DEG,
            }
        )
        self._check_setup(bus.read(number, table.MODEL, table.OPERATING_MODE + 1))
        self._highest, self._lowest = struct.unpack("<2i", bus.read(number, table.MAX_POSITION, 8))
        self.travel = Travel(
            table.STEP_DEG, *((end - table.MIDDLE) * table.STEP_DEG for end in (self._lowest, self._highest))
        )

    def go(self, goal: int) -> None:
        if not self._has_torque():
            self.hold(0)
        self._write_goal(goal)

    def position(self) -> int:
        """A servo that has restarted is limp, and has forgotten its profile."""
        *profile, _, position = self._state()
        if tuple(profile) != self._profile:
            logging.getLogger("fovsim").warning("%s has restarted. Check its power supply.", self._title)
            self._bus.faults += 1
            self.hold(0)
        elif self._id in self._bus.alerts:
            self._has_torque()
        return position

    def hold(self, slack: int) -> None:
        """Within `slack` of its goal it is left alone: a loaded servo would sink a little at every halt."""
        has_torque = self._has_torque()
        *profile, goal, position = self._state()
        if not 0 <= position < table.STEPS:  # the torque would wrap it round, and send it a whole turn
            raise HeadError(
                f"{self._title} has been turned past the end of its range. Turn it back by hand, or fit its "
                "horn so that the cameras face forward in the middle of the range."
            )
        is_there = has_torque and abs(goal - position) <= slack
        if not is_there or tuple(profile) != self._profile:
            self._write_goal(goal if is_there else position)
        if not has_torque:
            self._bus.write(self._id, table.TORQUE, b"\x01")

    def _state(self) -> tuple[int, ...]:
        return _STATE.unpack(self._bus.read(self._id, table.PROFILE_ACCELERATION, _STATE.size))

    def _write_goal(self, goal: int) -> None:
        """The profile goes with every goal, or a servo that has just restarted would go at full speed."""
        order = _ORDER.pack(*self._profile, min(max(goal, self._lowest), self._highest))
        self._bus.write(self._id, table.PROFILE_ACCELERATION, order)

    def _has_torque(self) -> bool:
        """Raises if the servo has shut itself down. Some errors only raise its alert."""
        has_torque = bool(self._bus.read(self._id, table.TORQUE, 1)[0])
        if self._id in self._bus.alerts:
            bits = self._bus.read(self._id, table.STATUS_LEVEL, 3)[table.HARDWARE_ERROR - table.STATUS_LEVEL]
            causes = " and ".join(text for bit, text in table.HARDWARE_ERRORS.items() if bits & bit)
            causes = causes or f"its error is {bits:#04x}"
            if not has_torque:
                raise HeadError(
                    f"{self._title} has shut down: {causes}. Remove the cause, "
                    "and run `fovsim hw reset` or switch it off and on."
                )
            warn_once(f"{self._title} reports that {causes}.")
        return has_torque

    def _check_setup(self, head: bytes) -> None:
        if not table.is_known_model(model := int.from_bytes(head[:2], "little")):
            raise HeadError(f"{self._title} is model {model}. Only the X series and MX(2.0) are supported.")
        if head[table.OPERATING_MODE] != table.POSITION_MODE or head[table.DRIVE_MODE] & table.TIMED_PROFILE:
            raise HeadError(
                f"{self._title} needs Operating Mode 3 (position) and a velocity-based profile in its Drive "
                "Mode, as from the factory. Set them with DYNAMIXEL Wizard."
            )


class Servos:
    def __init__(self, settings: DynamixelSettings, rig: Rig, bus: Bus) -> None:
        self._bus, self._slack = bus, round(settings.tolerance_deg / table.STEP_DEG)
        self.pan = bus.exchange(partial(Servo, bus, "pan", settings.pan_id, rig.pan))
        self.tilt = bus.exchange(partial(Servo, bus, "tilt", settings.tilt_id, rig.tilt))

    @property
    def faults(self) -> int:
        return self._bus.faults

    def start_move(self, pan: float, tilt: float) -> None:
        for servo, angle in ((self.pan, pan), (self.tilt, tilt)):
            self._bus.exchange(partial(servo.go, table.MIDDLE + round(angle / _STEP)))

    def angles(self) -> tuple[float, float]:
        pan, tilt = (self._bus.exchange(servo.position) - table.MIDDLE for servo in (self.pan, self.tilt))
        return pan * _STEP, tilt * _STEP

    def halt(self) -> None:
        """One servo's failure must not leave the other moving."""
        try:
            self._bus.exchange(partial(self.pan.hold, self._slack))
        finally:
            self._bus.exchange(partial(self.tilt.hold, self._slack))

    def close(self) -> None:
        self._bus.close()


def open_servos(
    settings: DynamixelSettings,
    rig: Rig,
    clock: Clock,
    connect: Callable[[], Port] | None = None,
    reboot: bool = False,
) -> Supervisor:
    """`reboot` restarts the servos that have shut down."""
    bus = Bus(settings, clock, connect)
    try:
        servos = Servos(settings, rig, bus)
        for number in sorted(bus.alerts) if reboot else ():
            bus.exchange(partial(bus.reboot, number))
            clock.sleep(_REBOOT_SECONDS)
    except BaseException:
        bus.close()
        raise
    rig = rig.model_copy(update={"pan": servos.pan.axis, "tilt": servos.tilt.axis})
    return Supervisor(servos, settings, rig, clock, (servos.pan.travel, servos.tilt.travel))
