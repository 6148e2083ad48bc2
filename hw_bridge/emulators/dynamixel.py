"""XL430 servos on one line, speaking Protocol 2.0. It shares no packet code with the SDK that drives it."""

import math
import struct
from collections.abc import Iterator

from hw_bridge.dynamixel import table
from hw_bridge.emulators.shaft import Shaft
from hw_bridge.emulators.wire import WireDevice

_HEADER, _BROADCAST = b"\xff\xff\xfd\x00", 0xFE
_PING, _READ, _WRITE, _REBOOT, _STATUS, _SYNC_READ, _SYNC_WRITE = 1, 2, 3, 8, 0x55, 0x82, 0x83
_BAD_INSTRUCTION, _BAD_CRC, _BAD_LENGTH, _PAST_LIMIT, _NO_ACCESS = 2, 3, 5, 6, 7
_GAP_SECONDS, _RETURN_SECONDS, _BOOT_SECONDS = 0.0015, 0.0005, 0.3
_TABLE_SIZE, _MODEL, _FIRMWARE = 148, 1060, 46
_TOP_SPEED_DEG, _TOP_ACCELERATION_DEG = 57 * 6, 5000
_READ_ONLY = {*range(table.ID), 69, table.HARDWARE_ERROR, *range(table.TICK, _TABLE_SIZE)}


class _Refusal(Exception):
    """Holds the error's number."""


class Servo:
    """`droop` is how many steps short it stops, and `fall` how many it sinks when it goes limp."""

    def __init__(self, number: int, shaft: Shaft) -> None:
        self.shaft, self.droop, self.fall = shaft, 0, 0
        self.memory = bytearray(_TABLE_SIZE)
        struct.pack_into("<H4xBB", self.memory, table.MODEL, _MODEL, _FIRMWARE, number)
        self.memory[table.OPERATING_MODE] = table.POSITION_MODE
        struct.pack_into("<2i", self.memory, table.MAX_POSITION, table.STEPS - 1, 0)
        shaft.base_speed = 1
        self.power_up(-math.inf)

    @property
    def number(self) -> int:
        return self.memory[table.ID]

    def power_up(self, time: float) -> None:
        if self.memory[table.TORQUE]:
            self._go_limp(time)
        self.memory[table.TORQUE :] = bytes(_TABLE_SIZE - table.TORQUE)
        self.memory[table.STATUS_LEVEL] = 2
        self._store(table.GOAL_POSITION, table.MIDDLE + self.shaft.target)
        self.deaf_until = time + _BOOT_SECONDS

    def shut_down(self, error_bits: int, time: float) -> None:
        """Only a restart lets it have torque again."""
        self.memory[table.HARDWARE_ERROR] |= error_bits
        self.memory[table.TORQUE] = 0
        self._go_limp(time)

    def read(self, address: int, length: int, time: float) -> bytes:
        if address + length > _TABLE_SIZE:
            raise _Refusal(_NO_ACCESS)
        speed = round(self.shaft.velocity(time) * table.STEP_DEG / table.VELOCITY_DEG)
        struct.pack_into("<HB", self.memory, table.TICK, int(time * 1000) % 32768, time < self.shaft.arrival)
        self._store(table.PRESENT_VELOCITY, speed)
        self._store(table.PRESENT_POSITION, table.MIDDLE + self.shaft.position(time))
        return bytes(self.memory[address : address + length])

    def write(self, address: int, data: bytes, time: float) -> None:
        span, had_torque = range(address, address + len(data)), self.memory[table.TORQUE]
        is_locked = had_torque and address < table.TORQUE  # the EEPROM
        if is_locked or span.stop > _TABLE_SIZE or _READ_ONLY.intersection(span):
            raise _Refusal(_NO_ACCESS)
        if has_goal := table.GOAL_POSITION in span:
            if len(goal := data[table.GOAL_POSITION - address :]) != 4:
                raise _Refusal(_BAD_LENGTH)
            lowest, highest = self._load(table.MIN_POSITION), self._load(table.MAX_POSITION)
            if not lowest <= int.from_bytes(goal, "little", signed=True) <= highest:
                raise _Refusal(_PAST_LIMIT)
        self.memory[address : span.stop] = data
        if self.memory[table.HARDWARE_ERROR] and not had_torque:
            self.memory[table.TORQUE] = 0
        if self.memory[table.TORQUE] and (has_goal or not had_torque):
            goal_steps = self._load(table.GOAL_POSITION) - table.MIDDLE - self.droop
            speed, acceleration = self._load(table.PROFILE_VELOCITY), self._load(table.PROFILE_ACCELERATION)
            self._go(goal_steps, speed * table.VELOCITY_DEG, acceleration * table.ACCELERATION_DEG, time)
        elif had_torque and not self.memory[table.TORQUE]:
            self._go_limp(time)

    def _go_limp(self, time: float) -> None:
        self._go(max(self.shaft.position(time) - self.fall, -table.MIDDLE), 0, 0, time)

    def _go(self, goal: int, speed_deg: float, acceleration_deg: float, time: float) -> None:
        """Zero means as fast as it can."""
        self.shaft.speed, self.shaft.acceleration = (
            math.ceil(min(wanted if wanted > 0 else top, top) / table.STEP_DEG)
            for wanted, top in ((speed_deg, _TOP_SPEED_DEG), (acceleration_deg, _TOP_ACCELERATION_DEG))
        )
        self.shaft.target = goal
        self.shaft.go(time)

    def _load(self, address: int) -> int:
        return struct.unpack_from("<i", self.memory, address)[0]

    def _store(self, address: int, value: int) -> None:
        struct.pack_into("<i", self.memory, address, value)


class ServoChain(WireDevice):
    """Answers ping, read, write, reboot, sync read and sync write."""

    def __init__(self, servos: list[Servo], baud: int) -> None:
        super().__init__(baud)
        self.servos, self._packet = servos, b""

    def receive(self, data: bytes, time: float) -> None:
        if time > self._received + _GAP_SECONDS:  # a pause ends a packet
            self._packet = b""
        for byte in data:
            self._hears_next_byte(time)
            self._packet += bytes([byte])
            while not _HEADER.startswith(self._packet[:4]):
                self._packet = self._packet[1:]
            if len(self._packet) >= 10 and len(self._packet) >= 7 + int.from_bytes(
                self._packet[5:7], "little"
            ):
                packet, self._packet = self._packet, b""
                self._obey(packet)

    def _obey(self, packet: bytes) -> None:
        number, instruction, time = packet[4], packet[7], self._received
        values = packet[7:-2].replace(b"\xff\xff\xfd\xfd", b"\xff\xff\xfd")[1:]
        if _crc(packet[:-2]) != packet[-2:]:
            for servo in self._listening(number) if number != _BROADCAST else ():
                self._answer(servo, _BAD_CRC)
            return
        for target, single, own_values in _single_instructions(number, instruction, values):
            for servo in self._listening(target):
                try:
                    error, data = 0, self._carry_out(servo, single, own_values, time)
                except _Refusal as refusal:
                    error, data = refusal.args[0], b""
                if number != _BROADCAST or single in (_PING, _READ):
                    self._answer(servo, error, data)

    def _listening(self, number: int) -> list[Servo]:
        return [s for s in self.servos if number in (s.number, _BROADCAST) and self._received >= s.deaf_until]

    @staticmethod
    def _carry_out(servo: Servo, instruction: int, values: bytes, time: float) -> bytes:
        if instruction == _PING:
            return servo.read(table.MODEL, 2, time) + servo.read(table.FIRMWARE, 1, time)
        if instruction == _READ and len(values) == 4:
            address, length = struct.unpack("<HH", values)
            return servo.read(address, length, time)
        if instruction == _WRITE and len(values) > 2:
            servo.write(int.from_bytes(values[:2], "little"), values[2:], time)
        elif instruction == _REBOOT:
            servo.power_up(time)
        else:
            raise _Refusal(_BAD_INSTRUCTION)
        return b""

    def _answer(self, servo: Servo, error: int, data: bytes = b"") -> None:
        alert = table.ALERT if servo.memory[table.HARDWARE_ERROR] else 0
        body = (bytes([_STATUS, error | alert]) + data).replace(b"\xff\xff\xfd", b"\xff\xff\xfd\xfd")
        packet = _HEADER + struct.pack("<BH", servo.number, len(body) + 2) + body
        self.send(packet + _crc(packet), self._received + _RETURN_SECONDS)


def _single_instructions(number: int, instruction: int, values: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Whom each is for, what it is, and its values."""
    if instruction == _SYNC_READ:
        yield from ((target, _READ, values[:4]) for target in values[4:])
    elif instruction == _SYNC_WRITE:
        stride = 1 + int.from_bytes(values[2:4], "little")
        for at in range(4, len(values), stride):
            yield values[at], _WRITE, values[:2] + values[at + 1 : at + stride]
    else:
        yield number, instruction, values


def _crc(data: bytes) -> bytes:
    """CRC-16 with the polynomial 0x8005, from zero and unreflected."""
    crc = 0
    for byte in data:
        crc ^= byte << 8
        for _ in range(8):
            crc = crc << 1 ^ (0x18005 if crc & 0x8000 else 0)
    return crc.to_bytes(2, "little")
