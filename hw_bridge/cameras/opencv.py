"""A `cv2.VideoCapture`, which queues old frames, stamps none, and may block for ever."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Literal

import cv2
from pydantic import Field, NonNegativeInt

from fovsim.head import HeadError
from hw_bridge.cameras.device import CameraDevice, CameraSettings, Shot, Stream
from hw_bridge.cameras.watchdog import Watchdog
from hw_bridge.clock import Clock

OPENING_SECONDS = 15
_URL = re.compile(r"[a-z]+://", re.IGNORECASE)


class OpenCvSettings(CameraSettings):
    NAMED_BY = ("device",)
    driver: Literal["opencv"]
    device: NonNegativeInt | str = Field(default=0, union_mode="left_to_right", repr=False)
    """An index, a path such as /dev/v4l/by-id/..., which survives replugging, or a stream's URL."""
    fourcc: str | None = Field(default=None, min_length=4, max_length=4)
    buffers: int = Field(default=4, ge=0, le=64)
    """How many old frames the back end may hold."""
    latency_seconds: float | None = Field(default=None, ge=0, le=5)
    """The longest time from the start of an exposure to its delivery: unset, 0.15, or for a stream 1."""

    @property
    def is_stream(self) -> bool:
        return bool(_URL.match(str(self.device))) and not str(self.device).lower().startswith("file:")

    @property
    def latency(self) -> float:
        if self.latency_seconds is None:
            return 1.0 if self.is_stream else 0.15
        return self.latency_seconds


class OpenCvCamera(CameraDevice):
    settings: OpenCvSettings

    def __init__(
        self,
        settings: OpenCvSettings,
        stream: Stream,
        clock: Clock,
        open_capture: Callable = cv2.VideoCapture,
    ) -> None:
        super().__init__(settings, stream, clock)
        self._title = f"The {stream.name} camera" + ("" if settings.is_stream else f" ({settings.device})")
        self._watchdog = Watchdog(self._title, clock.is_real)
        self._connect = partial(self._watchdog.run, partial(self._open, open_capture), OPENING_SECONDS)
        self._capture, self._has_failed = self._connect(), False

    def shots(self) -> Iterator[Shot]:
        """A capture that has failed stays dead when its camera is plugged in again, so it is replaced."""
        if self._has_failed:
            self._watchdog.run(self._capture.release, self.settings.timeout_seconds)
            self._capture = self._connect()
        asked = self.clock.now()
        for _ in range(self.settings.buffers):
            self._call(self._capture.grab)
        while True:
            self._call(self._capture.grab)
            arrived, latency = self.clock.now(), self.settings.latency
            if arrived - latency >= asked:
                picture = self._call(lambda: self._capture.retrieve()[1])
                yield self._shot([cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)], None, arrived - latency / 2)

    def close(self) -> None:
        if not self._watchdog.is_stuck:  # releasing it under a blocked read would crash
            self._watchdog.run(self._capture.release, self.settings.timeout_seconds)

    def _open(self, open_capture: Callable) -> Any:
        device = self.settings.device
        if isinstance(device, str) and "!" in device and not self.settings.is_stream:
            raise HeadError(f"{self._title}: a rig file cannot hold a GStreamer pipeline. Name a device.")
        capture = open_capture(device)
        if not capture.isOpened():
            raise HeadError(f"{self._title} cannot be opened. Check hardware.{self.stream.name}.device.")
        if self.settings.fourcc:
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*self.settings.fourcc))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, self.stream.size[0] * self.stream.eyes)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self.stream.size[1])
        capture.set(cv2.CAP_PROP_FPS, self.stream.frame_rate)
        return capture

    def _call(self, call: Callable[[], Any]) -> Any:
        self._has_failed = True
        try:
            result = self._watchdog.run(call, self.settings.timeout_seconds)
        except cv2.error as error:
            raise HeadError(f"{self._title} failed: {error}") from None
        if result is None or result is False:
            raise HeadError(f"{self._title} has stopped delivering frames. Check its cable.")
        self._has_failed = False
        return result
