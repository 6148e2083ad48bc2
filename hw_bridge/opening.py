"""Opens the devices that a rig file names."""

import atexit
import inspect
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import cv2

from fovsim.head import Rig
from fovsim.head.rig_file import RigFile, load_rig_file
from fovsim.inputs.errors import InputError
from fovsim.inputs.plugins import find_plugin
from hw_bridge.base import TurningBase
from hw_bridge.cameras.dc1394.bindings import Library
from hw_bridge.cameras.dc1394.camera import FireWireCamera
from hw_bridge.cameras.dc1394.settings import FireWireSettings
from hw_bridge.cameras.device import CameraDevice
from hw_bridge.cameras.genicam.camera import GenICamCamera, GenICamSettings
from hw_bridge.cameras.network.camera import NetworkCamera
from hw_bridge.cameras.opencv import OpenCvCamera, OpenCvSettings
from hw_bridge.clock import Clock
from hw_bridge.dynamixel.driver import open_servos
from hw_bridge.dynamixel.settings import DynamixelSettings
from hw_bridge.head import HardwareHead
from hw_bridge.motors.protocol import Motors, Mount
from hw_bridge.motors.settings import OwnMotorsSettings
from hw_bridge.motors.supervisor import Supervisor
from hw_bridge.ptu.driver import PanTiltUnit
from hw_bridge.ptu.settings import PtuSettings
from hw_bridge.ros.robot.mount import RobotMount
from hw_bridge.ros.robot.settings import RobotSettings, TopicCameraSettings
from hw_bridge.settings import Hardware, hardware_of
from hw_bridge.visca.driver import open_visca
from hw_bridge.visca.settings import ViscaSettings


def open_head(
    rig_file: RigFile | str | Path | None,
    base: TurningBase | None = None,
    motors: Motors | None = None,
    **_: object,
) -> HardwareHead:
    """The real head, which is halted when Python exits.

    `base` and `motors` replace the drivers that the file names in `hardware.base` and `hardware.motors`.
    """
    if rig_file is None:
        raise InputError("Real hardware needs a rig file. `fovsim hw rig` writes one to start from.")
    file = rig_file if isinstance(rig_file, RigFile) else load_rig_file(rig_file)
    hardware = hardware_of(file)
    if bool(base or hardware.base or (hardware.ros and hardware.ros.base)) != bool(file.rig.base):
        raise InputError(f"{file.path}: a base needs both 'base', with its speed, and a driver for it.")
    if motors and not hardware.motors:
        raise InputError(
            f"{file.path}: for motors of your own, put 'motors: {{}}' for hardware.{hardware.unit.KEY}."
        )
    if hardware.base and not base:
        base = _open_plugin(file, "base", hardware.base.driver, hardware.base.options)
    resources, clock = ExitStack(), Clock()
    open_mount = partial(_open_mount, file, hardware, clock, motors)
    head = assemble(file.rig, hardware, clock, base, open_mount, resources=resources)
    atexit.register(head.close)
    resources.callback(atexit.unregister, head.close)
    if (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    ):
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # or atexit would not run
    return head


def assemble(
    rig: Rig,
    hardware: Hardware,
    clock: Clock,
    base: TurningBase | None,
    open_mount: Callable[[], Mount],
    library: Callable[[], Library] = Library,
    open_capture: Callable = cv2.VideoCapture,
    resources: ExitStack | None = None,
) -> HardwareHead:
    """`open_mount`, `library` and `open_capture` are where emulators take the devices' place."""
    resources = resources or ExitStack()
    try:
        if base:
            resources.callback(base.close)
        mount = open_mount()
        resources.callback(mount.close)
        if rig.zoom and not mount.has_zoom:
            key = hardware.unit.KEY
            raise InputError(f"The rig has a 'zoom', which hardware.{key} cannot drive. Remove 'zoom'.")
        cameras: dict[str, CameraDevice] = {}
        if isinstance(mount, RobotMount):
            cameras, base = {**mount.cameras}, base or mount.base
        for settings, stream in hardware.cameras(rig):
            if isinstance(settings, FireWireSettings):
                cameras[stream.name] = FireWireCamera(settings, stream, clock, library())
            elif isinstance(settings, GenICamSettings):
                cameras[stream.name] = GenICamCamera(settings, stream, clock)
            elif isinstance(settings, OpenCvSettings) and settings.is_stream and clock.is_real:
                cameras[stream.name] = NetworkCamera(settings, stream, clock)
            elif not isinstance(settings, TopicCameraSettings):
                cameras[stream.name] = OpenCvCamera(settings, stream, clock, open_capture)
            resources.callback(cameras[stream.name].close)
    except BaseException:
        resources.close()
        raise
    return HardwareHead(mount, cameras, base, clock, resources)


def _open_mount(file: RigFile, hardware: Hardware, clock: Clock, motors: Motors | None) -> Mount:
    unit = hardware.unit
    if isinstance(unit, PtuSettings):
        return PanTiltUnit(unit, file.rig, clock)
    if isinstance(unit, RobotSettings):
        return RobotMount(unit, file.rig, hardware.cameras(file.rig), clock)
    if isinstance(unit, ViscaSettings):
        return open_visca(unit, file.rig, clock)
    if isinstance(unit, DynamixelSettings):
        return open_servos(unit, file.rig, clock)
    assert isinstance(unit, OwnMotorsSettings)
    if motors is None:
        if unit.driver is None:
            raise InputError(f"{file.path}: hardware.motors: name a driver, or pass `motors` to `open_head`.")
        motors = _open_plugin(file, "motors", unit.driver, unit.options)
    return Supervisor(motors, unit, file.rig, clock)


def _open_plugin(file: RigFile, key: str, driver: str, options: dict[str, Any]) -> Any:
    opener = find_plugin(key.removesuffix("s"), driver)
    try:
        inspect.signature(opener).bind(**options)
    except TypeError as error:
        takes = f"'{driver}' takes {inspect.signature(opener)}"
        raise InputError(f"{file.path}: hardware.{key}.options: {error}. {takes}.") from None
    return opener(**options)
