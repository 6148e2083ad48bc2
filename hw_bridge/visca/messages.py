"""VISCA's messages, without the address before each and the FF after it, and Sony's frame for them."""

import struct

END = b"\xff"
MOVE = bytes.fromhex("01 06 02")
DRIVE = bytes.fromhex("01 06 01")
NEITHER_WAY = bytes.fromhex("03 03")
ZOOM_TO = bytes.fromhex("01 04 47")
ZOOM_STOP = bytes.fromhex("01 04 07 00")
ASK_POSITION = bytes.fromhex("09 06 12")
ASK_ZOOM = bytes.fromhex("09 04 47")
ASK_POWER = bytes.fromhex("09 04 00")
ASK_VERSION = bytes.fromhex("09 00 02")
POWER_ON, STANDBY = 2, 3

SOCKETS = (1, 2)
"""Each holds one command until it has been carried out. They are added to the four codes below."""
CANCEL, ACCEPTED, DONE, FAILED = 0x20, 0x40, 0x50, 0x60
SYNTAX_ERROR, BUFFER_FULL, CANCELLED, NO_SOCKET, NOT_NOW = 0x02, 0x03, 0x04, 0x05, 0x41

FRAME = struct.Struct(">HHI")
"""The payload's type and length, and a sequence number that the replies repeat."""
COMMAND, INQUIRY, REPLY, CONTROL, CONTROL_REPLY = 0x0100, 0x0110, 0x0111, 0x0200, 0x0201
RESET_SEQUENCE, BAD_SEQUENCE, BAD_TYPE = b"\x01", b"\x0f\x01", b"\x0f\x02"


def framed(kind: int, sequence: int, payload: bytes) -> bytes:
    return FRAME.pack(kind, len(payload), sequence) + payload


def unframed(packet: bytes) -> tuple[int, int, bytes] | None:
    """Type, sequence number and payload."""
    if len(packet) <= FRAME.size:
        return None
    kind, length, sequence = FRAME.unpack_from(packet)
    return (kind, sequence, packet[FRAME.size :]) if length == len(packet) - FRAME.size else None


def to_digits(*numbers: int) -> bytes:
    """Four bytes for each, of one hexadecimal digit."""
    return bytes(number >> shift & 0xF for number in numbers for shift in (12, 8, 4, 0))


def from_digits(data: bytes, signed: bool) -> tuple[int, ...] | None:
    if len(data) % 4 or any(byte > 0xF for byte in data):
        return None
    return struct.unpack(f">{len(data) // 4}{'h' if signed else 'H'}", bytes.fromhex(data.hex()[1::2]))
