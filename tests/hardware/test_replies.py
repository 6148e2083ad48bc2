from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fovsim.head.axis import Axis, TiltAxis
from hw_bridge.emulators.controller import Controller
from hw_bridge.emulators.shaft import Shaft
from hw_bridge.ptu.replies import WireFault, limit_hits, parse_reply

FRAGMENTS = st.sampled_from(
    [b"*", b"!", b"!P", b"!T", b" ", b"PP", b"-", b".", b"12", b"e9", b"is", b"\r", b"\n", b"\xff"]
)
LINES = st.binary(max_size=300) | st.lists(FRAGMENTS, max_size=12).map(b"".join)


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


@settings(max_examples=500)
@given(LINES)
def test_any_bytes_give_a_number_that_they_hold_or_a_fault(line):
    with suppress(WireFault):
        number = parse_reply(line).number
        assert str(int(abs(number))).encode() in line.replace(b"!P", b"").replace(b"!T", b"")


@settings(max_examples=200)
@given(st.integers(-99999, 99999), st.booleans(), st.booleans(), st.sampled_from("PT"), st.integers(0, 50))
def test_a_limit_hit_anywhere_in_a_reply_is_seen_and_does_no_harm(value, echo, verbose, axis, place):
    line = f"{'PP ' * echo}* {'Current Pan position is ' * verbose}{value}\r\n".encode()
    line = line[:place] + b"!" + axis.encode() + line[place:]
    assert limit_hits(line) == {axis}
    reply = parse_reply(line)
    assert (reply.number, reply.echo) == (value, "PP" * echo)


@settings(max_examples=200)
@given(
    st.lists(st.binary(max_size=9) | st.from_regex(rb"[PT]?[A-Z]-?[0-9]{0,10} ", fullmatch=True), max_size=9)
)
def test_the_emulator_outlives_any_input(chunks):
    controller = Controller(Shaft(Axis(), 0), Shaft(TiltAxis(), 0))
    controller.receive(b"".join(chunks) + b" ED FT PX ", 0)
    assert controller.take_output(1e12).endswith(b"* 3090\r\n")
