import random
from contextlib import suppress
from itertools import product
from string import ascii_uppercase, digits

import pytest

from fovsim.head.axis import Axis, TiltAxis
from hw_bridge.emulators.ptu.controller import Controller
from hw_bridge.emulators.shaft import Shaft
from hw_bridge.ports import WireFault
from hw_bridge.ptu.lost_steps import EndStops, LostSteps
from hw_bridge.ptu.replies import parse_reply

FRAGMENTS = [
    b"*",
    b"* ",
    b"!",
    b"!P",
    b"!T",
    b" ",
    b"PP",
    b"-",
    b".",
    b"12",
    b"e9",
    b"is",
    b"\r",
    b"\n",
    b"\xff",
]


def limit_hits(data, piece=1):
    stops = EndStops(lost := LostSteps())
    for start in range(0, len(data), piece):
        stops.hear(data[start : start + piece])
    return lost.axes


@pytest.mark.parametrize("piece", [1, 3, 100])
@pytest.mark.parametrize(
    ("heard", "lost"),
    [
        (b"!P### v3.3.0\r\nInitializing...*\r\n", "P"),
        (b"Initializing...!T*\r\n", "T"),
        (b"Initializing...*\r\n!P!P*\r\n", "P"),
        (b"!P!TInitializing...!T!T*\r\n", "P"),
        (b"!P!TInitializing...!T!T!P!P*\r\n", ""),
    ],
)
def test_only_a_calibration_finds_a_lost_axis(heard, lost, piece):
    assert limit_hits(heard, piece) == set(lost)


@pytest.mark.parametrize(
    ("line", "number"),
    [
        (b"PP * Current Pan position is -500\r\n", -500),
        (b"\n* 120", 120),
        (b"!P* 120\r\n", 120),
        (b"* 185.1428 seconds arc per Pan position", 185.1428),
        (b"* Pan acceleration is 2000 positions/sec^2", 2000),
        (b"TS * Desired Tilt speed is 1000 positions/sec", 1000),
    ],
)
def test_numbers_in_the_wordings_that_units_use(line, number):
    assert parse_reply(line).number == number


@pytest.mark.parametrize(
    "line", [b"* 12 0", b"* 1x0", b"* ", b"* --1", b"* 1e5", b"* nan", b"120", b"* is120", b"* 1* 2"]
)
def test_a_damaged_number_is_no_number(line):
    with pytest.raises(WireFault):
        _ = parse_reply(line).number


def test_a_refusal_is_not_a_limit_hit():
    line = b"PS9999 ! Pan speed cannot exceed 2902 positions/sec\r\n"
    assert not parse_reply(line).accepted and not limit_hits(line)
    assert parse_reply(b"R !T!T!P!P*\r\n").accepted and limit_hits(b"R !T!T!P!P*") == {"P", "T"}


def test_any_bytes_give_a_number_that_they_hold_or_a_fault():
    draw, numbers = random.Random(0), 0
    for _ in range(5000):
        garbage = b"".join(draw.choices(FRAGMENTS, k=draw.randrange(13)))
        for line in (draw.randbytes(draw.randrange(301)), garbage, b"* " + garbage):
            with suppress(WireFault):
                number = parse_reply(line).number
                assert str(int(abs(number))).encode() in line.replace(b"!P", b"").replace(b"!T", b""), line
                numbers += 1
    assert numbers > 20


def test_a_limit_hit_anywhere_in_a_reply_is_seen_and_does_no_harm():
    for value, echo, verbose, axis, place in product(
        (-99999, -1, 0, 7, 3090), (0, 1), (0, 1), "PT", range(40)
    ):
        line = f"{'PP ' * echo}* {'Current Pan position is ' * verbose}{value}\r\n".encode()
        line = line[:place] + b"!" + axis.encode() + line[place:]
        assert limit_hits(line) == {axis}
        reply = parse_reply(line)
        assert (reply.number, reply.echo) == (value, "PP" * echo)


def test_the_emulator_outlives_any_input():
    draw = random.Random(0)

    def chunk():
        number = draw.choice(("", "-")) + "".join(draw.choices(digits, k=draw.randrange(11)))
        command = draw.choice(("", "P", "T")) + draw.choice(ascii_uppercase) + draw.choice(("", "0", number))
        return draw.choice((f"{command} ".encode(), draw.randbytes(draw.randrange(10))))

    for _ in range(600):
        controller = Controller(Shaft(Axis(), 0), Shaft(TiltAxis(), 0))
        noise = b"".join(chunk() for _ in range(draw.randrange(10)))
        controller.receive(noise + b" ED FT PX ", 0)
        assert controller.take_output(1e12).endswith(b"* 3090\r\n"), noise
