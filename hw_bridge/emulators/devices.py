"""All of a rig's devices, emulated and wired to the real drivers."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from fovsim.head import Camera, Pose, Rig
from fovsim.head.rig_file import RigSetting
from fovsim.head.zoom import magnified
from fovsim.inputs.errors import InputError
from hw_bridge.cameras.bayer import MONO, Tile
from hw_bridge.cameras.dc1394.settings import FireWireSettings
from hw_bridge.cameras.device import Stream
from hw_bridge.cameras.opencv import OpenCvSettings
from hw_bridge.clock import Clock
from hw_bridge.emulators import props
from hw_bridge.emulators.base import EmulatedBase
from hw_bridge.emulators.capture import EmulatedCapture
from hw_bridge.emulators.firewire_bus import EmulatedBus
from hw_bridge.emulators.firewire_camera import EmulatedCamera, Picture
from hw_bridge.emulators.units import UnitEmulator, emulate_unit
from hw_bridge.head import HardwareHead
from hw_bridge.opening import assemble
from hw_bridge.settings import Hardware

DEFAULT_HARDWARE: dict[str, Any] = {
    "ptu": {"port": "emulated"},
    "stereo": {"driver": "dc1394", "model": "bumblebee2", "guid": 1},
    "tele": {"driver": "dc1394", "model": "dragonfly2", "guid": 2},
}
_DRAWING_SECONDS = 3600  # a capture's deadline is in real time, of which a first drawing may take a minute
Draw = Callable[[str, tuple[Pose, Pose, Pose], float, float], np.ndarray]
"""A camera's RGB picture from its name, its poses over an exposure, and that exposure's start and length."""


def default_hardware(rig: Rig) -> dict[str, Any]:
    """The reference devices where they suit the rig, and otherwise USB cameras, or motors with a zoom."""
    unit = {"motors": {}} if rig.zoom else {"ptu": DEFAULT_HARDWARE["ptu"]}
    if rig.right and rig.tele:  # each on an adapter of its own, to carry as many rigs as they can
        return {**unit, "stereo": DEFAULT_HARDWARE["stereo"], "tele": {**DEFAULT_HARDWARE["tele"], "bus": 1}}
    names = [name for name in rig.camera_names if getattr(rig, name)]
    return unit | {name: {"driver": "opencv", "device": index} for index, name in enumerate(names)}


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
        self.cameras: dict[str, EmulatedCamera | EmulatedCapture] = {}
        self._captures: dict[object, EmulatedCapture] = {}
        guids, adapters = {}, {}
        for settings, stream in hardware.cameras(true):
            picture = self._picture_of(stream)
            if isinstance(settings, OpenCvSettings):
                capture = EmulatedCapture(picture, settings, stream.size, stream.frame_rate, shutter, clock)
                self.cameras[stream.name] = self._captures[settings.device] = capture
                capture.eyes_crossed = emulator.eyes_crossed
                continue
            if not isinstance(settings, FireWireSettings):
                raise InputError(f"hardware.{stream.name}: only dc1394 and opencv cameras are emulated.")
            camera = EmulatedCamera(picture, stream.eyes, stream.size, shutter, clock)
            self.cameras[stream.name] = guids[settings.guid] = camera
            camera.tile = MONO if settings.model.endswith("-mono") else emulator.tile
            camera.reported_tile = emulator.reported_tile or camera.tile
            camera.eyes_crossed, adapters[camera] = emulator.eyes_crossed, settings.bus
        self.bus = EmulatedBus(guids, clock)
        self.bus.adapters = adapters

    def open_head(self) -> HardwareHead:
        open_mount = partial(self.unit.open, self.rig)
        cameras = lambda: self.bus, lambda device, *_: self._captures[device].open()
        patient = {
            name: settings.model_copy(update={"timeout_seconds": _DRAWING_SECONDS})
            for name, settings in self.hardware
            if isinstance(settings, OpenCvSettings)
        }
        hardware = self.hardware.model_copy(update=patient)
        return assemble(self.rig, hardware, self.clock, self.base, open_mount, *cameras)

    def hold_red_card(self) -> None:
        self._prop = props.red_card if self._has_props else None

    def hold_chessboard(self, number: int) -> None:
        self._prop = props.chessboard(self.true_rig, number) if self._has_props else None

    def true_camera(self, name: str, time: float) -> Camera:
        """Of the part of the sensor that is being read."""
        whole = self.true_rig.camera(name, self.true_field(time))
        if self.true_rig.crop:
            return whole
        device = self.cameras.get(self.true_rig.device_of(name)) or self.cameras["stereo"]
        return whole.cropped(*device.corner, *device.size)

    def true_field(self, time: float) -> float | None:
        zoom = self.true_rig.zoom
        return magnified(zoom.limits[1], self.unit.true_zoom(time)) if zoom else None

    def true_pose(self, time: float) -> Pose:
        return Pose(*self.unit.true_angles(time), self.base.yaw_at(time) if self.base else 0.0)

    def _picture_of(self, stream: Stream) -> Picture:
        names = ("left", "right") if stream.eyes == 2 else (stream.name,)

        def picture(start: float, length: float) -> list[np.ndarray]:
            first, middle, last = (self.true_pose(start + share * length) for share in (0, 0.5, 1))
            rig, field = self.true_rig, self.true_field(start)

            def shown(name: str) -> np.ndarray:
                room = self._draw(name, (first, middle, last), start, length)
                return self._prop(room, rig.camera(name, field)) if self._prop else room

            if not (rig.crop and stream.name == "left"):
                return list(map(shown, names))
            # Only the window is ever read in full detail, and drawing all of a large sensor is slow.
            sensor = cv2.resize(shown("left"), rig.crop.sensor, interpolation=cv2.INTER_NEAREST_EXACT)
            (left, top), (width, height) = rig.crop.corner(rig.camera("left")), rig.crop.window
            sensor[top : top + height, left : left + width] = shown("tele")
            return [sensor]

        return picture
