"""The camera's connectors: a stream of bytes, and UDP with or without Sony's frame."""

from hw_bridge.emulators.visca.camera import Answer, Camera
from hw_bridge.emulators.wire import WireDevice
from hw_bridge.visca import messages as visca

NETWORK_BAUD = 1_000_000
_LONGEST_MESSAGE = 16


class StreamSocket(WireDevice):
    def __init__(self, camera: Camera, baud: int) -> None:
        super().__init__(baud)
        self._camera, self._message = camera, b""

    def receive(self, data: bytes, time: float) -> None:
        for byte in data:
            self._hears_next_byte(time)
            if byte == visca.END[0]:
                self._camera.hear(self._message, self._received, self.send)
                self._message = b""
            else:
                self._message = (self._message + bytes([byte]))[:_LONGEST_MESSAGE]

    def advance(self, time: float) -> None:
        self._camera.advance(time)


class PacketSocket:
    """With `is_framed`, a sequence number that is not above the last is refused."""

    def __init__(self, camera: Camera, is_framed: bool) -> None:
        self._camera, self._is_framed, self._sequence = camera, is_framed, -1

    def advance(self, time: float) -> None:
        self._camera.advance(time)

    def receive(self, packet: bytes, time: float, answer: Answer) -> None:
        if time < self._camera.deaf_until:
            self._sequence = -1
        elif not self._is_framed:
            self._pass_on(packet, time, answer)
        elif frame := visca.unframed(packet):
            kind, sequence, payload = frame

            def reply(message: bytes, when: float, kind: int = visca.REPLY) -> None:
                answer(visca.framed(kind, sequence, message), when)

            if (kind, payload) == (visca.CONTROL, visca.RESET_SEQUENCE):
                self._sequence = -1
                reply(visca.RESET_SEQUENCE, time, visca.CONTROL_REPLY)
            elif kind not in (visca.COMMAND, visca.INQUIRY):
                reply(visca.BAD_TYPE, time, visca.CONTROL)
            elif sequence <= self._sequence:
                reply(visca.BAD_SEQUENCE, time, visca.CONTROL)
            else:
                self._sequence = sequence
                self._pass_on(payload, time, reply)

    def _pass_on(self, data: bytes, time: float, answer: Answer) -> None:
        for message in data.split(visca.END)[:-1]:
            self._camera.hear(message, time, answer)
