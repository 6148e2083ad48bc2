"""The process that reads one stream without pause, so that no backlog forms, and hands over fresh frames.

Its input is a line of JSON, and then a line for each frame wanted. It imports nothing of fovsim's.
"""

import json
import math
import os
import queue
import struct
import sys
import threading
import time
from collections import deque

import cv2

HEADER = struct.Struct("<dII")
"""Before each frame's BGR bytes: the seconds since it was due to arrive, its width and its height."""
OPENED, FRESH, NEXT = b"\x01", b"fresh\n", b"next\n"
_STAMPED = ("rtsp", "rtsps", "rtmp", "rtmps", "srt", "udp", "rtp")
_WINDOW_SECONDS = 0.4
_HURRY = 1.3
_DRIFT = 2e-4  # between two quartz clocks


class Pace:
    """Tells when each frame would have arrived had nothing held it up.

    A stream's stamps give that, against the quickest frame so far. Motion JPEG over HTTP has none, and is
    taken to be on time. No frame counts soon after a hitch, or while a backlog comes faster than time.
    """

    def __init__(self, frame_rate: float, longest_hitch: float) -> None:
        self._period, self._longest_hitch = 1 / frame_rate, longest_hitch
        self._recent: deque[tuple[float, float]] = deque()
        self._count, self._offset = 0, math.inf

    def due(self, arrival: float, stamp: float | None) -> float:
        """Minus infinity if it cannot be told."""
        recent, self._count = self._recent, self._count + 1
        gap = arrival - recent[-1][0] if recent else 0.0
        if gap > self._period + self._longest_hitch:
            recent.clear()
        recent.append((arrival, self._count * self._period if stamp is None else stamp))
        while len(recent) > 2 and recent[1][0] <= arrival - _WINDOW_SECONDS:
            recent.popleft()
        if stamp is not None:
            self._offset = min(self._offset + _DRIFT * gap, arrival - stamp)
        elapsed, played = arrival - recent[0][0], recent[-1][1] - recent[0][1]
        if elapsed < _WINDOW_SECONDS or played > _HURRY * elapsed:
            return -math.inf
        return arrival if stamp is None else stamp + self._offset


def main() -> None:
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # OpenCV prints some of its messages here
    url, frame_rate, latency = json.loads(sys.stdin.buffer.readline())
    wanted: queue.SimpleQueue[float] = queue.SimpleQueue()
    threading.Thread(target=_hear_requests, args=(wanted, latency), daemon=True).start()
    capture = cv2.VideoCapture(url, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])  # each adds a frame's delay
    if not capture.isOpened():
        return
    output.write(OPENED)
    output.flush()
    pace, earliest = Pace(frame_rate, latency / 2), None
    is_stamped = url.partition(":")[0].lower() in _STAMPED
    while capture.grab():
        due = pace.due(time.monotonic(), capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if is_stamped else None)
        if earliest is None and not wanted.empty():
            earliest = wanted.get()
        if earliest is not None and due >= earliest:
            picture, earliest = capture.retrieve()[1], None
            output.write(HEADER.pack(time.monotonic() - due, *picture.shape[1::-1]) + picture.tobytes())
            output.flush()


def _hear_requests(wanted: queue.SimpleQueue[float], latency: float) -> None:
    """Ends the process when its parent has gone, however that went."""
    earliest = 0.0
    for line in sys.stdin.buffer:
        if line == FRESH:
            earliest = time.monotonic() + latency
        wanted.put(earliest)
    os._exit(0)


if __name__ == "__main__":
    try:
        main()
    finally:
        os._exit(0)  # the other thread holds the input's lock
