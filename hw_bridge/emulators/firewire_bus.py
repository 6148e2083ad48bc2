"""Stands in for libdc1394: the same calls, argument types, structs and error codes."""

from collections.abc import Mapping
from ctypes import pointer
from typing import Any

from hw_bridge.cameras.dc1394.bindings import PROTOTYPES, CameraId, CameraList, Constant, Library, VideoFrame
from hw_bridge.cameras.dc1394.settings import BUS_UNITS, FIXED_RATES, PACKET_OVERHEAD
from hw_bridge.clock import Clock
from hw_bridge.emulators.firewire_camera import EmulatedCamera

_CONTEXT = 1


class EmulatedBus(Library):
    def __init__(self, cameras: Mapping[int, EmulatedCamera], clock: Clock) -> None:
        """`cameras` are keyed by GUID."""
        self.cameras, self._clock = cameras, clock
        self.adapters = dict.fromkeys(cameras.values(), 0)
        self._handles = dict(enumerate(cameras.values(), _CONTEXT + 1))

    def call(self, name: str, *arguments: Any) -> Any:
        for kind, argument in zip(PROTOTYPES[name][1:], arguments, strict=True):
            kind.from_param(argument)  # raises as ctypes would
        match name, arguments:
            case "new", _:
                return _CONTEXT
            case "error_get_string", (status,):
                return Constant(status).name.replace("_", " ").capitalize().encode()
            case "camera_enumerate", (_, out):
                ids = [CameraId(0, guid) for guid, camera in self.cameras.items() if self._is_plugged(camera)]
                out[0] = pointer(CameraList(len(ids), (CameraId * len(ids))(*ids)))
                return 0
            case "camera_new", (_, guid):
                wanted = self.cameras.get(guid)
                return next(
                    (h for h, c in self._handles.items() if c is wanted and self._is_plugged(c)), None
                )
            case "free" | "camera_free_list", _:
                return None
            case "camera_free", (handle,):
                return self._handles[handle].set_buffers(0)
        camera = self._handles[arguments[0]]
        return self._command(camera, name, arguments) if self._is_plugged(camera) else Constant.FAILURE

    def copy_image(self, frame: VideoFrame) -> bytes:
        return self._handles[frame.camera].pixels(frame)

    def _is_plugged(self, camera: EmulatedCamera) -> bool:
        return not camera.faults.strikes("unplugged", self._clock.now())

    def _command(self, camera: EmulatedCamera, name: str, arguments: tuple[Any, ...]) -> int:
        match name, arguments[1:]:
            case "video_set_mode", (mode,):
                return 0 if camera.set_mode(mode) else Constant.INVALID_VIDEO_MODE
            case "video_set_framerate", (rate,):
                camera.set_rate(FIXED_RATES[rate - Constant.FRAMERATE_1_875])
            case "format7_get_max_image_size", (_, width, height):
                width[0], height[0] = camera.sensor_size
            case "format7_set_roi", (_, _, packet, left, top, width, height):
                return 0 if camera.set_region(packet, (left, top), (width, height)) else Constant.FAILURE
            case "get_control_registers", (offset, out, _):
                out[0] = camera.read_register(offset)
            case "set_control_registers", (offset, value, _):
                camera.registers[offset] = value[0]
            case "feature_set_absolute_value", (Constant.FEATURE_SHUTTER, seconds):
                camera.shutter = seconds
            case "video_set_transmission", (switch,):
                camera.transmit(switch == Constant.ON)
            case "capture_setup", (buffers, _):
                if camera.is_capturing:
                    return Constant.CAPTURE_IS_RUNNING
                sharing = [c for c, adapter in self.adapters.items() if adapter == self.adapters[camera]]
                if (
                    sum(c.packet + PACKET_OVERHEAD for c in sharing if c.is_capturing or c is camera)
                    > BUS_UNITS
                ):
                    return Constant.NO_BANDWIDTH
                camera.set_buffers(buffers)
            case "capture_stop" | "capture_dequeue" | "capture_enqueue", _ if not camera.is_capturing:
                return Constant.CAPTURE_IS_NOT_SET
            case "capture_stop", _:
                camera.set_buffers(0)
            case "capture_dequeue", (_, out):
                if frame := camera.dequeue():
                    frame.camera = arguments[0]
                    out[0] = pointer(frame)
            case "capture_enqueue", (frame,):
                camera.enqueue(frame.contents)
        return 0
