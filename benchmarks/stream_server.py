"""A network camera on loopback, for tests: Motion JPEG over HTTP, or over RTSP with stamps.

Each picture's grey bars spell its number, and `exposed` says when that one was taken.
"""

import base64
import math
import socket
import struct
import threading
import time
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import quote

import cv2
import numpy as np

SIZE, _BITS = (128, 48), 16
_SESSION = "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\nm=video 0 RTP/AVP 26\r\na=control:video\r\n"


def number_in(image: np.ndarray) -> int:
    return sum(int(grey > 128) << bit for bit, grey in enumerate(image[24, 4::8, 1]))


class StreamServer(ThreadingTCPServer):
    """Frames arrive `delay` after their exposure. Until `held_until` they queue up, as in a jam."""

    daemon_threads = True

    def __init__(self, scheme: str, password: str, frame_rate: float = 30, delay: float = 0.05) -> None:
        super().__init__(("127.0.0.1", 0), _Client)
        self.url = f"{scheme}://admin:{quote(password, safe='')}@127.0.0.1:{self.server_address[1]}/live"
        self.credentials = "Basic " + base64.b64encode(f"admin:{password}".encode()).decode()
        self.period, self.delay, self.held_until = 1 / frame_rate, delay, -math.inf
        self.exposed: list[float] = []
        self.connections: list[socket.socket] = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def hang_up(self) -> None:
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.held_until = -math.inf
        self.shutdown()
        self.hang_up()
        self.server_close()


class _Client(StreamRequestHandler):
    server: StreamServer
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.server.connections.append(self.connection)
        with suppress(OSError, ValueError):
            while self._answer():
                pass

    def _answer(self) -> bool:
        method, _, version = self.rfile.readline().decode().split()
        lines = iter(lambda: self.rfile.readline().decode().strip(), "")
        headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}

        def reply(status: str, *fields: str, body: str = "") -> None:
            fields = (*fields, f"CSeq: {headers.get('cseq', 0)}")
            self.wfile.write("\r\n".join((f"{version} {status}", *fields, "", body)).encode())

        if headers.get("authorization") != self.server.credentials:
            reply("401 Unauthorized", 'WWW-Authenticate: Basic realm="camera"', "Content-Length: 0")
            return method != "GET"
        if method == "GET":
            reply("200 OK", "Content-Type: multipart/x-mixed-replace; boundary=frame")
        elif method == "DESCRIBE":
            reply(
                "200 OK", "Content-Type: application/sdp", f"Content-Length: {len(_SESSION)}", body=_SESSION
            )
        elif method == "SETUP" and "TCP" not in headers["transport"]:
            reply("461 Unsupported Transport")
        else:
            reply("200 OK", "Session: 1", "Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
        if method in ("GET", "PLAY"):
            self._stream(is_rtp=method == "PLAY")
        return True

    def _stream(self, is_rtp: bool) -> None:
        server, start = self.server, time.monotonic()
        for count in range(2**_BITS):
            exposed = start + count * server.period
            while (wait := max(exposed + server.delay, server.held_until) - time.monotonic()) > 0:
                time.sleep(min(wait, 0.02))
            bars = [255 * (len(server.exposed) >> bit & 1) for bit in range(_BITS)]
            server.exposed.append(exposed)
            picture = np.tile(np.repeat(np.uint8(bars), 8)[None, :, None], (SIZE[1], 1, 3))
            jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 50])[1].tobytes()
            self.wfile.write(_packet(jpeg, count, count * server.period) if is_rtp else _part(jpeg))


def _part(jpeg: bytes) -> bytes:
    return b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)


def _packet(jpeg: bytes, count: int, seconds: float) -> bytes:
    """RFC 2435 sends only the scan, with the size and the quality from which the rest follows."""
    scan = jpeg[jpeg.index(b"\xff\xda") + 14 :]
    rtp = struct.pack(">BBHII", 0x80, 0x80 | 26, count, round(seconds * 90000), 1)
    payload = rtp + struct.pack(">I4B", 0, 1, 50, SIZE[0] // 8, SIZE[1] // 8) + scan
    return struct.pack(">cBH", b"$", 0, len(payload)) + payload
