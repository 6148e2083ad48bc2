"""The pan-tilt unit that a rig file names, emulated and wired to its real driver."""

import math
from abc import ABC, abstractmethod
from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, NonPositiveFloat

from fovsim.head import Rig
from fovsim.head.zoom import magnification
from fovsim.inputs.settings import Settings
from hw_bridge.clock import Clock
from hw_bridge.dynamixel.driver import open_servos
from hw_bridge.dynamixel.table import STEP_DEG
from hw_bridge.emulators.cable import Cable
from hw_bridge.emulators.dynamixel import Servo, ServoChain
from hw_bridge.emulators.motors import EmulatedMotors, Lens
from hw_bridge.emulators.network import Network
from hw_bridge.emulators.ptu.controller import D46_COMMAND_RATE, Controller
from hw_bridge.emulators.shaft import Shaft
from hw_bridge.emulators.visca.camera import D70_ZOOM, Camera
from hw_bridge.emulators.visca.sockets import NETWORK_BAUD, PacketSocket, StreamSocket
from hw_bridge.motors.protocol import Mount
from hw_bridge.motors.settings import MountSettings
from hw_bridge.motors.supervisor import Supervisor
from hw_bridge.ptu.driver import PanTiltUnit
from hw_bridge.ptu.lost_steps import LostSteps
from hw_bridge.visca.driver import open_visca


class UnitEmulator(Settings):
    """The keys of a rig file's `emulator` section that describe the unit."""

    pan_sign: Literal[1, -1] = 1
    tilt_sign: Literal[1, -1] = 1
    echo: bool = True
    verbose: bool = True
    commands_per_second: float = Field(default=D46_COMMAND_RATE, ge=5)
    owner_limits_deg: dict[Literal["pan", "tilt"], tuple[NonPositiveFloat, NonNegativeFloat]] = Field(
        default_factory=dict
    )
    """Stored in the unit with `LU`, in its own angles."""


class EmulatedUnit(ABC):
    """`true` is the rig as it really is."""

    def __init__(self, settings: Any, true: Rig, emulator: UnitEmulator, clock: Clock) -> None:
        self.settings, self.clock = settings, clock
        self.pan = Shaft(true.pan, true.settle_seconds, emulator.pan_sign, settings.pan_zero_deg)
        self.tilt = Shaft(true.tilt, true.settle_seconds, emulator.tilt_sign, settings.tilt_zero_deg)
        self.lens = Lens()
        if true.zoom:
            longest = magnification(*true.zoom.limits[::-1])
            self.lens = Lens(longest, math.log2(longest) / max(true.zoom.seconds, 1e-3))

    @abstractmethod
    def open(self, rig: Rig) -> Mount:
        """The real driver, which believes in `rig`."""

    def true_angles(self, time: float) -> tuple[float, float]:
        return self.pan.true_angle(time), self.tilt.true_angle(time)

    def true_zoom(self, time: float) -> float:
        return self.lens.zoom(time)


class EmulatedPtu(EmulatedUnit):
    def __init__(self, settings: Any, true: Rig, emulator: UnitEmulator, clock: Clock) -> None:
        super().__init__(settings, true, emulator, clock)
        self.controller = Controller(
            self.pan, self.tilt, emulator.echo, emulator.verbose, settings.baud, emulator.commands_per_second
        )
        for name, (lowest, highest) in emulator.owner_limits_deg.items():
            step = getattr(true, name).step_deg
            self.controller.store_owner_limits(name[0].upper(), int(lowest / step), int(highest / step))
        self.cable = Cable(self.controller, clock, is_tcp=settings.port.startswith("socket://"))
        self.lost_steps = LostSteps()
        """In place of the user's own notes, which are about real units."""

    def open(self, rig: Rig) -> Mount:
        return PanTiltUnit(self.settings, rig, self.clock, self.cable.connect, lost=self.lost_steps)


class EmulatedOwnMotors(EmulatedUnit):
    """A user's driver has no wire that we know, so ideal motors take its place."""

    def open(self, rig: Rig) -> Mount:
        motors = EmulatedMotors(self.pan, self.tilt, self.lens, self.clock)
        return Supervisor(motors, self.settings, rig, self.clock)


class EmulatedVisca(EmulatedUnit):
    """Its lens follows the rig file's table."""

    cable: Cable | Network

    def __init__(self, settings: Any, true: Rig, emulator: UnitEmulator, clock: Clock) -> None:
        super().__init__(settings, true, emulator, clock)
        table = settings.zoom_positions or D70_ZOOM
        self.camera = Camera(self.pan, self.tilt, self.lens, table, settings.address)
        if settings.scheme in ("sony", "udp"):
            self.cable = Network(PacketSocket(self.camera, is_framed=settings.scheme == "sony"), clock)
        else:
            socket = StreamSocket(self.camera, NETWORK_BAUD if settings.scheme else settings.baud)
            self.cable = Cable(socket, clock, is_tcp=bool(settings.scheme))

    def open(self, rig: Rig) -> Mount:
        return open_visca(self.settings, rig, self.clock, self.cable.connect)

    def true_angles(self, time: float) -> tuple[float, float]:
        if isinstance(self.cable, Network):
            self.cable.deliver(self.clock.now())  # a late command moves it while nobody listens
        return super().true_angles(time)


class EmulatedServos(EmulatedUnit):
    def __init__(self, settings: Any, true: Rig, emulator: UnitEmulator, clock: Clock) -> None:
        axes = {
            name: getattr(true, name).model_copy(update={"step_deg": STEP_DEG}) for name in ("pan", "tilt")
        }
        super().__init__(settings, true.model_copy(update=axes), emulator, clock)
        self.servos = [Servo(settings.pan_id, self.pan), Servo(settings.tilt_id, self.tilt)]
        self.cable = Cable(ServoChain(self.servos, settings.baud), clock)

    def open(self, rig: Rig) -> Mount:
        return open_servos(self.settings, rig, self.clock, self.cable.connect)


_UNITS: dict[str, type[EmulatedUnit]] = {
    "ptu": EmulatedPtu,
    "visca": EmulatedVisca,
    "dynamixel": EmulatedServos,
    "motors": EmulatedOwnMotors,
}


def emulate_unit(settings: MountSettings, true: Rig, emulator: UnitEmulator, clock: Clock) -> EmulatedUnit:
    return _UNITS[settings.KEY](settings, true, emulator, clock)
