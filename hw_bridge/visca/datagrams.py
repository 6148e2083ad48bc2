"""A UDP socket as a `Port`, whose every read is one packet from the camera."""

import select
import socket

from hw_bridge.ports import READ_SECONDS


class DatagramPort:
    def __init__(self, host: str, port: int, answers_to_own_port: bool) -> None:
        """Some of Sony's cameras answer to their own port's number, and not to the sender's."""
        family, kind, _, _, camera = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)[0]
        self._camera: tuple = camera
        with socket.socket(family, kind) as probe:
            probe.connect(self._camera)  # sends nothing, and finds the one interface to listen on
            here = probe.getsockname()[0]
        self._socket = socket.socket(family, kind)
        try:
            self._socket.bind((here, port if answers_to_own_port else 0))
        except OSError:
            self._socket.bind((here, 0))

    @property
    def in_waiting(self) -> int:
        return len(select.select([self._socket], [], [], 0)[0])

    def read(self, size: int) -> bytes:
        if not select.select([self._socket], [], [], READ_SECONDS)[0]:
            return b""
        packet, sender = self._socket.recvfrom(size)
        return packet if sender[0] == self._camera[0] else b""

    def write(self, data: bytes) -> int:
        return self._socket.sendto(data, self._camera)

    def close(self) -> None:
        self._socket.close()
