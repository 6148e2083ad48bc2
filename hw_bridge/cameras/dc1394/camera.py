"""One FireWire camera. Its ring of buffers keeps the oldest frames, so most of a grab is discarding."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import POINTER, c_uint32, pointer
from pathlib import Path
from typing import Any

import numpy as np

from fovsim.head import HeadError
from fovsim.inputs.errors import warn_once
from hw_bridge.cameras.bayer import MONO, TILES
from hw_bridge.cameras.dc1394.bindings import CameraList, Constant, Library, VideoFrame
from hw_bridge.cameras.dc1394.settings import (
    BAYER_REGISTER,
    FIXED_MODES,
    FIXED_RATES,
    MODELS,
    FireWireSettings,
    format7_region,
    packet_bytes,
    packet_rate,
)
from hw_bridge.cameras.device import CameraDevice, Shot, Stream
from hw_bridge.clock import Clock

RING_SIZE = 4
NODES = Path("/dev")
_POLL_SECONDS, _REOPEN_SECONDS = 0.002, 0.25
_UNSTAMPED_DISCARDS = 3  # one on the wire, one being exposed, and one for the margin


def _new_context(library: Library) -> int:
    context = library.call("new")
    if not context:
        raise HeadError("libdc1394 found no FireWire adapter. Check that you may read and write /dev/fw*.")
    return context


def permission_hint() -> str:
    """libdc1394 passes over the nodes that it cannot open, without an error."""
    locked = [str(node) for node in sorted(NODES.glob("fw[0-9]*")) if not os.access(node, os.R_OK | os.W_OK)]
    if not locked:
        return " A camera is listed only if you may read and write its /dev/fw* node."
    return (
        f" You may not read and write {', '.join(locked)}. Join their group, or add a udev rule for /dev/fw*."
    )


def connected_guids(library: Library) -> list[str]:
    context, cameras = _new_context(library), POINTER(CameraList)()
    try:
        if library.call("camera_enumerate", context, pointer(cameras)):
            raise HeadError("libdc1394 cannot list the cameras. Check that you may read and write /dev/fw*.")
        guids = [f"0x{cameras.contents.ids[index].guid:016x}" for index in range(cameras.contents.num)]
        library.call("camera_free_list", cameras)
        return guids
    finally:
        library.call("free", context)


class FireWireCamera(CameraDevice):
    settings: FireWireSettings

    def __init__(self, settings: FireWireSettings, stream: Stream, clock: Clock, library: Library) -> None:
        super().__init__(settings, stream, clock)
        self._library, self._model = library, MODELS[settings.model]
        self._title = f"The {stream.name} camera (0x{settings.guid:016x})"
        self._context = self._camera = 0
        self._open()

    def shots(self) -> Iterator[Shot]:
        """A stalled or replugged camera is opened anew, once; it has `timeout_seconds` to come back."""
        with suppress(HeadError):
            if self._camera:
                yield from self._fresh_shots()
        self.close()
        deadline = self.clock.now() + self.settings.timeout_seconds
        while not self._camera:
            try:
                self._open()
            except HeadError:
                if self.clock.now() > deadline:
                    raise
                self.clock.sleep(_REOPEN_SECONDS)
        yield from self._fresh_shots()

    def close(self) -> None:
        """Ignores failures: the camera may be gone."""
        if self._camera:
            self._library.call("video_set_transmission", self._camera, Constant.OFF)
            self._library.call("capture_stop", self._camera)
            self._library.call("camera_free", self._camera)
        if self._context:
            self._library.call("free", self._context)
        self._context = self._camera = 0

    def _open(self) -> None:
        try:
            self._context = _new_context(self._library)
            self._camera = self._library.call("camera_new", self._context, self.settings.guid)
            if not self._camera:
                found = ", ".join(connected_guids(self._library)) or "none"
                raise HeadError(f"{self._title} is not connected. Found: {found}.{permission_hint()}")
            self._configure()
        except BaseException:
            self.close()
            raise

    def _configure(self) -> None:
        model, stream = self._model, self.stream
        self._do("video_set_transmission", Constant.OFF)  # a program that crashed leaves it on
        self._do("video_set_iso_speed", Constant.ISO_SPEED_400)
        self._do("video_set_mode", model.format7 or FIXED_MODES[stream.size, stream.eyes])
        if model.format7:
            self._set_region(model.format7)
        else:
            self._do("video_set_framerate", Constant.FRAMERATE_1_875 + FIXED_RATES.index(stream.frame_rate))
        for offset, value in model.registers:
            self._do("set_control_registers", offset, pointer(c_uint32(value)), 1)
        if self.settings.shutter_seconds:
            self._do("feature_set_mode", Constant.FEATURE_SHUTTER, Constant.FEATURE_MODE_MANUAL)
            self._do("feature_set_absolute_control", Constant.FEATURE_SHUTTER, Constant.ON)
            self._do("feature_set_absolute_value", Constant.FEATURE_SHUTTER, self.settings.shutter_seconds)
        self._tile = self.settings.bayer or self._reported_tile()
        self._do("capture_setup", RING_SIZE, Constant.CAPTURE_FLAGS_DEFAULT)
        self._do("video_set_transmission", Constant.ON)

    def _set_region(self, mode: Constant) -> None:
        """A larger sensor keeps the stream's share of the bus, and so gives fewer frames."""
        stream, packet, sides = self.stream, packet_bytes(self.stream), (c_uint32(), c_uint32())
        self._do("format7_get_max_image_size", mode, *map(pointer, sides))
        region = format7_region(self.settings, stream, (sides[0].value, sides[1].value))
        self._do("format7_set_roi", mode, self._model.coding, packet, *region)
        if region[2:] != stream.size:
            self.size, self.frame_rate = region[2:], packet_rate(packet, region[2:], stream.eyes)
            warn_once(
                f"{self._title} has {region[2]}×{region[3]} pixels. They are all read, at "
                f"{self.frame_rate:.1f} Hz, and scaled to the rig's resolution. If the rig's lens describes "
                f"only a part of the sensor, set hardware.{stream.name}.window."
            )

    def _reported_tile(self) -> str:
        """It depends on the video mode."""
        word = c_uint32()
        self._library.call("get_control_registers", self._camera, BAYER_REGISTER, pointer(word), 1)
        letters = word.value.to_bytes(4, "big").decode("latin-1")
        if letters not in (*TILES, "YYYY"):
            raise HeadError(f"{self._title} reports no Bayer tile. Set hardware.{self.stream.name}.bayer.")
        return MONO if letters == "YYYY" else letters

    def _fresh_shots(self) -> Iterator[Shot]:
        """Stamps wrap round after 8 s, so they are trusted only once the ring and the wire are empty."""
        period = 1 / self.frame_rate
        shutter = self.settings.shutter_seconds or period
        earliest = self.clock.now() + shutter + period
        for _ in range(RING_SIZE):
            with self._dequeued():
                pass
        patience = self.settings.timeout_seconds + 5 * max(period, shutter)
        deadline, count, problem = self.clock.now() + patience, 0, "sends no frames"
        while self.clock.now() < deadline:
            shot = None
            with self._dequeued() as frame:
                if frame is None:
                    self.clock.sleep(_POLL_SECONDS)
                    continue
                count += 1
                age = self.clock.wall() - frame.timestamp / 1e6 if frame.timestamp else period
                sent = self.clock.now() - age  # its first packet, which follows the exposure
                if not self._is_whole(frame):
                    problem = f"sends {frame.image_bytes} bytes of {frame.size[0]}×{frame.size[1]} pixels"
                elif (
                    age >= 0 and sent >= earliest and count > (1 if frame.timestamp else _UNSTAMPED_DISCARDS)
                ):
                    shot = self._shot(self._split(frame), self._tile, sent - shutter / 2)
            if shot:
                yield shot
                deadline = self.clock.now() + patience
        raise HeadError(f"{self._title} {problem}. Check its cable and power, and the rig's resolution.")

    @contextmanager
    def _dequeued(self) -> Iterator[VideoFrame | None]:
        """Polls, because the library's own wait has no time-out."""
        frame = POINTER(VideoFrame)()
        self._do("capture_dequeue", Constant.CAPTURE_POLICY_POLL, pointer(frame))
        try:
            yield frame.contents if frame else None
        finally:
            if frame:
                self._do("capture_enqueue", frame)

    def _is_whole(self, frame: VideoFrame) -> bool:
        width, height = self.size
        rows_fit = frame.stride >= width * self.stream.eyes and frame.image_bytes >= frame.stride * height
        return tuple(frame.size) == (width, height) and rows_fit

    def _split(self, frame: VideoFrame) -> list[np.ndarray]:
        (width, height), eyes = self.size, self.stream.eyes
        rows = np.frombuffer(self._library.copy_image(frame), np.uint8, frame.stride * height).reshape(
            height, -1
        )
        return [rows[:, (eye + self._model.left_byte) % eyes : width * eyes : eyes] for eye in range(eyes)]

    def _do(self, name: str, *arguments: Any) -> None:
        if status := self._library.call(name, self._camera, *arguments):
            reason = self._library.call("error_get_string", status).decode()
            raise HeadError(f"{self._title}: {name} failed: {reason}. Check its cable, model and guid.")
