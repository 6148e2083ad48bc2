"""A free-running FireWire camera and its ring of buffers, as libdc1394's Linux back end shows them."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hw_bridge.cameras.bayer import MONO, mosaic
from hw_bridge.cameras.dc1394.bindings import Constant, VideoFrame
from hw_bridge.cameras.dc1394.settings import (
    BAYER_REGISTER,
    BYTE_ORDER_REGISTER,
    EYE_ORDER_REGISTER,
    FIXED_MODES,
)
from hw_bridge.clock import Clock

_BUS_CYCLES = 8000  # per second, each carrying one packet
_STAMP_WRAP_SECONDS = 8
Picture = Callable[[float, float], list[np.ndarray]]
"""From the start and length of an exposure to an RGB picture per eye, left first."""


@dataclass
class CameraFaults:
    """Each is a span of time."""

    stalled: tuple[float, float] = (math.inf, math.inf)
    short: tuple[float, float] = (math.inf, math.inf)
    unstamped: tuple[float, float] = (math.inf, math.inf)
    unplugged: tuple[float, float] = (math.inf, math.inf)
    injected: int = 0

    def strikes(self, name: str, time: float) -> bool:
        start, end = getattr(self, name)
        self.injected += start <= time < end
        return start <= time < end


class EmulatedCamera:
    def __init__(
        self, picture: Picture, eyes: int, size: tuple[int, int], shutter: float, clock: Clock
    ) -> None:
        self._picture, self.sensor_size, self._clock = picture, size, clock
        self.eyes, self.shutter = eyes, shutter
        self.tile = self.reported_tile = "GRBG"
        self.eyes_crossed = False
        self.faults = CameraFaults()
        self.registers = {BYTE_ORDER_REGISTER: 0x80000000, EYE_ORDER_REGISTER: 0x82000000}
        self.size, self.packet, self.period = size, 0, math.inf
        self.corner = 0, 0
        self.is_capturing = False
        self._started: float | None = None
        self._free = self._next = 0
        self._ring: deque[float] = deque()
        """When the first packet of each waiting frame was sent."""
        self._lent: dict[int, tuple[VideoFrame, float]] = {}

    def set_mode(self, mode: int) -> bool:
        """Whether it has this mode. Format7 starts with the largest packets."""
        self.packet = 4096
        format7 = Constant.VIDEO_MODE_FORMAT7_3 if self.eyes == 2 else Constant.VIDEO_MODE_FORMAT7_0
        return mode in (format7, FIXED_MODES.get((self.sensor_size, self.eyes)))

    def set_rate(self, rate: float) -> None:
        self.period, self.packet = 1 / rate, math.ceil(self._bytes * rate / 7200)

    def set_region(self, packet: int, corner: tuple[int, int], size: tuple[int, int]) -> bool:
        """Format7 gives a window on the sensor, unscaled. The packet size sets the frame rate."""
        self.corner, self.size = corner, size
        self.packet, self.period = packet, math.ceil(self._bytes / packet) / _BUS_CYCLES
        return bool((np.add(corner, size) <= self.sensor_size).all()) and packet <= 4096

    def read_register(self, offset: int) -> int:
        letters = "YYYY" if self.reported_tile == MONO else self.reported_tile
        return int.from_bytes(letters.encode()) if offset == BAYER_REGISTER else self.registers.get(offset, 0)

    def set_buffers(self, count: int) -> None:
        self.is_capturing, self._free, self._ring = count > 0, count, deque()

    def transmit(self, on: bool) -> None:
        self._fill()
        self._started, self._next = self._clock.now() + self.shutter if on else None, 0

    def dequeue(self) -> VideoFrame | None:
        """The oldest frame, stamped with an age that wraps round."""
        self._fill()
        if not self._ring:
            return None
        sent = self._ring.popleft()
        frame = VideoFrame(size=self.size, stride=self.size[0] * self.eyes, image_bytes=self._bytes)
        frame.id = max(self._lent, default=0) + 1
        if not self.faults.strikes("unstamped", sent):
            age = (self._clock.now() - sent) % _STAMP_WRAP_SECONDS
            frame.timestamp = math.floor((self._clock.wall() - age) * 1e6)
        if self.faults.strikes("short", sent):
            frame.image_bytes -= self.packet
        self._lent[frame.id] = frame, sent
        return frame

    def enqueue(self, frame: VideoFrame) -> None:
        self._fill()
        del self._lent[frame.id]
        self._free += 1

    def pixels(self, frame: VideoFrame) -> bytes:
        """Drawn only if they are read, for the moment of their exposure."""
        sent = self._lent[frame.id][1]
        (left, top), (width, height) = self.corner, self.size
        window = np.s_[top : top + height, left : left + width]
        eyes = [mosaic(rgb, self.tile)[window] for rgb in self._picture(sent - self.shutter, self.shutter)]
        big_endian, reordered = (
            self.registers[offset] & 1 for offset in (BYTE_ORDER_REGISTER, EYE_ORDER_REGISTER)
        )
        left_first = big_endian ^ reordered ^ self.eyes_crossed
        return np.stack(eyes if left_first else eyes[::-1], -1).tobytes()[: frame.image_bytes]

    @property
    def _bytes(self) -> int:
        return math.prod(self.size) * self.eyes

    def _fill(self) -> None:
        """A full ring keeps its old frames, and loses the new ones."""
        if self._started is None or not self.is_capturing:
            return
        transfer = math.ceil(self._bytes / self.packet) / _BUS_CYCLES
        complete = math.floor((self._clock.now() - self._started - transfer) / self.period) + 1
        while self._next < complete and self._free:
            sent, self._next = self._started + self._next * self.period, self._next + 1
            if not self.faults.strikes("stalled", sent):
                self._ring.append(sent)
                self._free -= 1
        self._next = max(self._next, complete)
