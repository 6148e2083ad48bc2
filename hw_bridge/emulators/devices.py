"""All of a rig's devices, emulated and wired to the real drivers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fovsim.head import Camera, Pose, Rig
from fovsim.head.rig_file import RigSetting
from fovsim.inputs.errors import InputError
from hw_bridge.cameras.bayer import MONO, Tile
from hw_bridge.cameras.dc1394.settings import FireWireSettings
from hw_bridge.cameras.device import Stream
from hw_bridge.clock import Clock
from hw_bridge.emulators import props
from hw_bridge.emulators.base import EmulatedBase
from hw_bridge.emulators.firewire_bus import EmulatedBus
from hw_bridge.emulators.firewire_camera import EmulatedCamera
from hw_bridge.emulators.units import UnitEmulator, emulate_unit
from hw_bridge.head import HardwareHead
from hw_bridge.opening import assemble
from hw_bridge.settings import Hardware

DEFAULT_HARDWARE: dict[str, Any] = {
    "ptu": {"port": "emulated"},
    "stereo": {"driver": "dc1394", "model": "bumblebee2", "guid": 1},
    "tele": {"driver": "dc1394", "model": "dragonfly2", "guid": 2},
}
Draw = Callable[[str, tuple[Pose, Pose, Pose], float, float], np.ndarray]
"""A camera's RGB picture from its name, its poses over an exposure, and that exposure's start and length."""


class Emulator(UnitEmulator):
    """The `emulator` section of a rig file: what the devices are really like, whatever the rest claims."""

    rig: RigSetting | None = None
    eyes_crossed: bool = False
    tile: Tile = "GRBG"
    reported_tile: Tile | None = None
    props: bool = True
    """Whether `hw check --red` is shown a red card, and `hw capture` a chessboard."""


class EmulatedDevices:
    """`rig` is what the drivers believe."""

    def __init__(
        self,
        rig: Rig,
        hardware: Hardware,
        emulator: Emulator,
        draw: Draw,
        clock: Clock,
        shutter: float = 0.008,
    ) -> None:
        self.rig, self.hardware, self.clock, self._draw = rig, hardware, clock, draw
        self._has_props = emulator.props
        self._prop: props.Prop | None = None
        self.true_rig = true = emulator.rig or rig
        self.unit = emulate_unit(hardware.unit, true, emulator, clock)
        self.base = EmulatedBase((true.base or rig.base).speed_deg, clock) if rig.base else None
        self.cameras: dict[str, EmulatedCamera] = {}
        guids, adapters = {}, {}
        for settings, stream in hardware.cameras(true):
            if not isinstance(settings, FireWireSettings):
                raise InputError(
                    f"hardware.{stream.name}: only dc1394 cameras are emulated. Name one of those."
                )
            self.cameras[stream.name] = guids[settings.guid] = camera = self._camera(stream, shutter)
            camera.tile = MONO if settings.model.endswith("-mono") else emulator.tile
            camera.reported_tile = emulator.reported_tile or camera.tile
            camera.eyes_crossed, adapters[camera] = emulator.eyes_crossed, settings.bus
        self.bus = EmulatedBus(guids, clock)
        self.bus.adapters = adapters

    def open_head(self) -> HardwareHead:
        open_mount = partial(self.unit.open, self.rig)
        return assemble(self.rig, self.hardware, self.clock, self.base, open_mount, lambda: self.bus)

    def hold_red_card(self) -> None:
        self._prop = props.red_card if self._has_props else None

    def hold_chessboard(self, number: int) -> None:
        self._prop = props.chessboard(self.true_rig, number) if self._has_props else None

    def true_camera(self, name: str) -> Camera:
        """Of the part of the sensor that is being read."""
        whole, device = self.true_rig.camera(name), self.cameras.get(name) or self.cameras["stereo"]
        (left, top), (width, height) = device.corner, device.size
        return replace(whole, width=width, height=height, cx=whole.cx - left, cy=whole.cy - top)

    def true_pose(self, time: float) -> Pose:
        return Pose(*self.unit.true_angles(time), self.base.yaw_at(time) if self.base else 0.0)

    def _camera(self, stream: Stream, shutter: float) -> EmulatedCamera:
        names = ("left", "right") if stream.eyes == 2 else (stream.name,)

        def picture(start: float, length: float) -> list[np.ndarray]:
            first, middle, last = (self.true_pose(start + share * length) for share in (0, 0.5, 1))
            rooms = {name: self._draw(name, (first, middle, last), start, length) for name in names}
            prop, camera = self._prop, self.true_rig.camera
            return [prop(room, camera(name)) if prop else room for name, room in rooms.items()]

        return EmulatedCamera(picture, stream.eyes, stream.size, shutter, self.clock)
