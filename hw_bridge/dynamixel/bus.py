"""Reads and writes servos' control tables. The SDK makes and checks the packets; the port is ours."""

from collections.abc import Callable
from functools import partial

from fovsim.inputs.errors import needs_extra
from hw_bridge.clock import Clock
from hw_bridge.dynamixel import table
from hw_bridge.dynamixel.settings import DynamixelSettings
from hw_bridge.motors.line import Line
from hw_bridge.ports import Port, WireFault, open_serial

_MARKER_LENGTHS = 2, 6  # which no other read has
_ERROR_AT, _DATA_AT, _OVERHEAD = 8, 9, 4


class Bus(Line):
    """Call its requests inside `exchange`."""

    DEVICE = "the Dynamixel servos"
    _settings: DynamixelSettings

    def __init__(self, settings: DynamixelSettings, clock: Clock, connect: Callable[[], Port] | None) -> None:
        with needs_extra("dynamixel", "A head of Dynamixel servos"):
            import dynamixel_sdk

        self._sdk, self._packets = dynamixel_sdk, dynamixel_sdk.PacketHandler(2.0)
        self.alerts: set[int] = set()
        """The servos whose latest reply reported a hardware error."""
        self._ids = [settings.tilt_id, settings.pan_id]
        opener = partial(open_serial, settings.port, settings.baud, settings.reply_seconds)
        super().__init__(settings, clock, connect or opener)

    def read(self, servo: int, address: int, length: int) -> bytes:
        self._packets.readTx(self._handler(servo), servo, address, length)
        return self._reply(servo, length)

    def write(self, servo: int, address: int, data: bytes) -> None:
        self._packets.writeTxOnly(self._handler(servo), servo, address, len(data), list(data))
        self._reply(servo, 0)

    def reboot(self, servo: int) -> None:
        result, _ = self._packets.reboot(self._handler(servo), servo)
        if result != self._sdk.COMM_SUCCESS:
            raise WireFault(f"a damaged reply from ID {servo}")

    def _ask_marker(self, marker: int) -> None:
        """Either servo's reply will do, since both share the line. One of them may be dead."""
        self._ids.reverse()
        self.read(self._ids[0], table.MODEL, _MARKER_LENGTHS[marker])

    def _handler(self, servo: int) -> "_PortHandler":
        return _PortHandler(self._send, partial(self._receive, awaited=f"from ID {servo}"))

    def _reply(self, servo: int, length: int) -> bytes:
        """The SDK's own reads take any reply of the servo's, whatever its length."""
        while True:
            packet, result = self._packets.rxPacket(self._handler(servo), False)
            if result != self._sdk.COMM_SUCCESS:
                raise WireFault(f"a damaged reply from ID {servo}")
            if packet[self._sdk.PKT_ID] != servo:
                continue
            (self.alerts.add if packet[_ERROR_AT] & table.ALERT else self.alerts.discard)(servo)
            if error := packet[_ERROR_AT] & ~table.ALERT:
                reason = self._packets.getRxPacketError(error).removeprefix("[RxPacketError] ").rstrip("!")
                raise WireFault(f"ID {servo} answers: {reason}")
            if int.from_bytes(packet[self._sdk.PKT_LENGTH_L :][:2], "little") == length + _OVERHEAD:
                return bytes(packet[_DATA_AT : _DATA_AT + length])


class _PortHandler:
    """In place of the SDK's, which spins while it waits, and for ever on a line that never falls silent."""

    is_using = False

    def __init__(self, send: Callable[[bytes], None], receive: Callable[[int], bytes]) -> None:
        self._send, self._receive = send, receive

    def readPort(self, length: int) -> bytes:
        """A damaged length makes the SDK ask for less than nothing."""
        return self._receive(length) if length > 0 else b""

    def writePort(self, packet: list[int]) -> int:
        self._send(bytes(packet))
        return len(packet)

    def clearPort(self) -> None:
        """Old replies are passed over one by one, so that none is cut in two."""

    def setPacketTimeout(self, length: int) -> None:
        """Sending has set it."""

    def isPacketTimeout(self) -> bool:
        """A read raises instead."""
        return False
