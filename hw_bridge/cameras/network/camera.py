"""A network camera, read by a process of its own.

That process can always be ended, and what FFmpeg and OpenCV print there, such as the URL with its password,
goes nowhere. No message here holds any of the URL, since makers put passwords in its path and its query too.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import cv2
import numpy as np

from fovsim.head import HeadError
from hw_bridge.cameras.device import CameraDevice, Shot, Stream
from hw_bridge.cameras.network import reader
from hw_bridge.cameras.opencv import OPENING_SECONDS, OpenCvSettings
from hw_bridge.cameras.watchdog import Watchdog
from hw_bridge.clock import Clock


class NetworkCamera(CameraDevice):
    settings: OpenCvSettings

    def __init__(self, settings: OpenCvSettings, stream: Stream, clock: Clock) -> None:
        super().__init__(settings, stream, clock)
        self._title, self._key = f"The {stream.name} camera's stream", f"hardware.{stream.name}"
        self._process: subprocess.Popen[bytes] | None = None
        self._connect()

    def shots(self) -> Iterator[Shot]:
        """A stream that has failed or ended since the last grab is opened anew."""
        if self._process is None or self._process.poll() is not None:
            self._connect()
        request, latency = reader.FRESH, self.settings.latency
        seconds = latency + self.settings.timeout_seconds
        problem = (
            f"gave no fresh frame in {seconds:g} s. Check the network, that frame_rate is the stream's, "
            f"and that this computer decodes it as fast; or raise {self._key}.timeout_seconds"
        )
        while True:
            age, width, height = reader.HEADER.unpack(
                self._ask(request, reader.HEADER.size, seconds, problem)
            )
            exposed = self.clock.now() - age - latency / 2
            pixels = np.frombuffer(self._ask(b"", 3 * width * height, seconds, problem), np.uint8)
            yield self._shot(
                [cv2.cvtColor(pixels.reshape(height, width, 3), cv2.COLOR_BGR2RGB)], None, exposed
            )
            request = reader.NEXT

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError), process:  # closes its pipes, and waits for it
                pass

    def _connect(self) -> None:
        """The URL goes through a pipe, since other users can read a command line."""
        self.close()
        self._process = subprocess.Popen(
            [sys.executable, "-P", reader.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # out of Ctrl-C's way
        )
        order = json.dumps([self.settings.device, self.stream.frame_rate, self.settings.latency])
        problem = (
            f"cannot be opened. Check the address, path, user name and password in {self._key}.device, where "
            "characters such as @, / and # are written %40, %2F and %23"
        )
        self._ask(f"{order}\n".encode(), len(reader.OPENED), OPENING_SECONDS, problem)

    def _ask(self, request: bytes, size: int, seconds: float, problem: str) -> bytes:
        """Whatever interrupts it ends the process, whose late answer would pass for the next."""
        assert self._process and self._process.stdin and self._process.stdout
        answer = b""
        try:
            with suppress(OSError, HeadError):
                self._process.stdin.write(request)
                self._process.stdin.flush()
                answer = Watchdog(self._title).run(partial(self._process.stdout.read, size), seconds)
        finally:
            if len(answer) != size:
                self.close()
        if len(answer) != size:
            raise HeadError(f"{self._title} {problem}.")
        return answer
