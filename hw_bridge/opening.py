"""Opens the devices that a rig file names."""

import atexit
import inspect
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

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
from hw_bridge.cameras.opencv import OpenCvCamera
from hw_bridge.clock import Clock
from hw_bridge.head import HardwareHead
from hw_bridge.ptu.driver import PanTiltUnit
from hw_bridge.ptu.link import Port, open_port
from hw_bridge.ptu.lost_steps import LostSteps
from hw_bridge.ptu.settings import PtuSettings
from hw_bridge.settings import Hardware, hardware_of


def open_head(
    rig_file: RigFile | str | Path | None, base: TurningBase | None = None, **_: object
) -> HardwareHead:
    """The real head. `base` replaces the file's `hardware.base`. The head is halted when Python exits."""
    if rig_file is None:
        raise InputError("Real hardware needs a rig file. `fovsim hw rig` writes one to start from.")
    file = rig_file if isinstance(rig_file, RigFile) else load_rig_file(rig_file)
    hardware = hardware_of(file)
    if bool(base or hardware.base) != bool(file.rig.base):
        raise InputError(f"{file.path}: a base needs both 'base', with its speed, and a driver for it.")
    if hardware.base and not base:
        open_base = find_plugin("base", hardware.base.driver)
        try:
            inspect.signature(open_base).bind(**hardware.base.options)
        except TypeError as error:
            takes = f"'{hardware.base.driver}' takes {inspect.signature(open_base)}"
            raise InputError(f"{file.path}: hardware.base.options: {error}. {takes}.") from None
        base = open_base(**hardware.base.options)
    resources = ExitStack()
    head = assemble(file.rig, hardware, Clock(), base, resources=resources)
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
    connect: Callable[[PtuSettings], Port] = open_port,
    library: Callable[[], Library] = Library,
    resources: ExitStack | None = None,
    lost: LostSteps | None = None,
) -> HardwareHead:
    """`connect`, `library` and `lost` are where emulators take the devices' place."""
    resources = resources or ExitStack()
    try:
        if base:
            resources.callback(base.close)
        ptu = PanTiltUnit(hardware.ptu, rig, clock, connect, lost=lost)
        resources.callback(ptu.close)
        cameras: dict[str, CameraDevice] = {}
        for settings, stream in hardware.cameras(rig):
            if isinstance(settings, FireWireSettings):
                cameras[stream.name] = FireWireCamera(settings, stream, clock, library())
            elif isinstance(settings, GenICamSettings):
                cameras[stream.name] = GenICamCamera(settings, stream, clock)
            else:
                cameras[stream.name] = OpenCvCamera(settings, stream, clock)
            resources.callback(cameras[stream.name].close)
    except BaseException:
        resources.close()
        raise
    return HardwareHead(ptu, cameras, base, clock, resources)
