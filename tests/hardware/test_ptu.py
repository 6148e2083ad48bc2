import math
import shutil
from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest

from benchmarks.hardware_faults import KINDS, Trial
from fovsim.head import HeadError
from fovsim.head.axis import Axis, TiltAxis
from hw_bridge.emulators.ptu.controller import Controller
from hw_bridge.emulators.shaft import Shaft
from hw_bridge.ptu.driver import PanTiltUnit

NARROW = {"pan": {"max_deg": 40}}
TCP = {"ptu": {"port": "socket://emulated:4000"}}
MODES = [(echo, verbose) for echo in (True, False) for verbose in (True, False)]


def truth(bench):
    return bench.true_pose(bench.clock.now())


def overhear(bench):
    sent, write = [], bench.unit.cable.write
    bench.unit.cable.write = lambda data: (sent.extend(data.decode().split()), write(data))[1]
    return sent


def test_the_emulator_answers_byte_for_byte_and_in_time():
    controller = Controller(Shaft(Axis(), 0), Shaft(TiltAxis(), 0))
    script = [
        (b"pp ", b"pp * Current Pan position is 0\r\n"),
        (b"PP3091 ", b"PP3091 ! Maximum allowable Pan position is 3090\r\n"),
        (b"ED ", b"ED *\r\n"),
        (b"PS30\r", b"! Motor speed cannot be less than 31 pos/sec\r\n"),
        (b"XYZ ", b"! Illegal Command Entered\r\n"),
        (b"PR ", b"* 185.1428 seconds arc per position\r\n"),
        (b"FT S TP-50 TP ", b"*\r\n*\r\n*\r\n* 0\r\n"),
        (b"A TP I ", b"*\r\n* -50\r\n*\r\n"),
        (b"R ", b"!T!T!P!P*\r\n"),
        (b"PXU100 LU PXU PP101 ", b"*\r\n*\r\n* 100\r\n! Maximum allowable Pan position is 100\r\n"),
        (b"LE PP101 PP0 ", b"*\r\n*\r\n*\r\n"),
    ]
    for turn, (command, answer) in enumerate(script):
        controller.receive(command, 100 * turn)
        assert controller.take_output(100 * turn + 99) == answer
    controller.receive(b"PP1500 A ", 2000)  # at 1000 steps a second, after 7 bytes of 1.04 ms
    assert (controller.take_output(2001.5), controller.take_output(2001.52)) == (b"*\r\n", b"*\r\n")


@pytest.mark.parametrize("found", MODES)
@pytest.mark.parametrize("used", MODES)
def test_every_mode_from_every_mode(make_bench, found, used):
    bench = make_bench(
        hardware={"ptu": {"echo": used[0], "verbose": used[1]}}, echo=found[0], verbose=found[1]
    )
    sent, head = overhear(bench), bench.open_head()
    head.move_to(-0.4, 0.3)
    assert head.pose() == pytest.approx(truth(bench))
    assert truth(bench) == pytest.approx((-0.4, 0.3, 0), abs=5e-4)
    assert (bench.unit.controller.echo, bench.unit.controller.verbose) == used
    assert not {"DS", "LD", "R", "A"} & set(sent)


def test_steps_and_limits_come_from_the_unit_and_the_rig_narrows_them(make_bench):
    unit = {"pan": {"step_deg": 92.5714 / 3600, "max_deg": 60}, "tilt": {"step_deg": 46.2857 / 3600}}
    ptu = {"pan_sign": -1, "tilt_zero_deg": -10}
    bench = make_bench({"pan": {"max_deg": 20, "speed_deg": 30}}, {"ptu": ptu}, rig=unit, pan_sign=-1)
    sent, head = overhear(bench), bench.open_head()
    assert head.rig.tilt.step_deg == pytest.approx(46.2857 / 3600)
    assert [math.degrees(end) for end in head.rig.pan.limits] == pytest.approx([-60, 20], abs=0.03)
    head.move_to(math.radians(10), 0)
    assert {"PP-389", "TP-778", "PS1167"} <= set(sent)
    assert truth(bench) == pytest.approx((math.radians(10), 0, 0), abs=3e-4)
    sent.clear()
    with pytest.raises(HeadError, match="limits"):
        head.move_to(math.radians(21), 0)
    head.pose()
    assert not sent  # neither the refused move nor a pose at rest touches the line


def test_it_waits_for_a_unit_that_is_starting_up(make_bench):
    bench = make_bench({"pan": {"max_deg": 20}}, rig={})
    bench.unit.controller.power_up(0)
    bench.open_head().move_to(0.1, 0)
    assert truth(bench).pan == pytest.approx(0.1, abs=5e-4)


def test_lost_steps_are_recalibrated_if_the_rig_has_room(make_bench):
    bench = make_bench()
    head = bench.open_head()
    head.move_to(0.5, 0.1, wait=False)
    bench.unit.controller.strike("P", 60, bench.clock.now())
    assert head.grab("tele").pose == pytest.approx(truth(bench))
    assert truth(bench) == pytest.approx((0.5, 0.1, 0), abs=5e-4)


def test_lost_steps_stop_a_rig_with_narrow_limits(make_bench):
    bench = make_bench({"pan": {"max_deg": 40}}, rig={})
    sent, head = overhear(bench), bench.open_head()
    bench.unit.controller.strike("T", 60, bench.clock.now())
    head.wait(0.1)
    for call in (head.pose, lambda: head.move_to(0, 0), lambda: head.grab("left")):
        with pytest.raises(HeadError, match=r"end stop \(tilt\).*fovsim hw reset"):
            call()
    assert "R" not in sent


@pytest.mark.parametrize("read_first", [True, False])
@pytest.mark.parametrize("rig", [{}, NARROW])
def test_a_reconnect_does_not_erase_lost_steps(make_bench, rig, read_first):
    bench = make_bench(rig, TCP, rig={})
    head = bench.open_head()
    bench.unit.controller.strike("P", 400, bench.clock.now())
    bench.unit.cable.dropped_at = bench.clock.now() + 0.01
    head.wait(0.1)
    with pytest.raises(HeadError, match="lost its position") if rig else nullcontext():
        if read_first:
            head.halt()
        head.move_to(0.35, 0)
        assert head.pose() == pytest.approx(truth(bench))
    assert truth(bench).pan == pytest.approx(math.radians(-20.57) if rig else 0.35, abs=5e-4)


def test_a_reconnect_alone_costs_nothing(make_bench):
    bench = make_bench(NARROW, TCP, rig={})
    sent, head = overhear(bench), bench.open_head()
    bench.unit.cable.dropped_at = bench.clock.now() + 0.5
    head.move_to(0.6, 0)
    assert bench.unit.cable.injected and head.pose() == pytest.approx(truth(bench)) and "R" not in sent


@pytest.mark.parametrize("witness", ["file", "unit"])
def test_a_new_program_knows_of_lost_steps_until_a_reset(make_bench, state_folder, witness):
    bench = make_bench(NARROW, TCP, rig={})
    opening = partial(PanTiltUnit, bench.hardware.ptu, bench.rig, bench.clock, bench.unit.cable.connect)
    unit = opening()
    bench.unit.controller.strike("P", 400, bench.clock.now())
    bench.clock.sleep(0.1)
    if witness == "unit":
        unit.halt()
        shutil.rmtree(state_folder)  # as for another user, or in a new container
    else:
        bench.unit.cable.dropped_at = bench.clock.now()
    unit.close()
    with pytest.raises(HeadError, match=r"\(pan\).*fovsim hw reset"):
        opening()
    opening(reset=True).close()
    assert opening().angles() == truth(bench)[:2] == (0, 0)


def test_a_strike_while_opening_is_not_taken_for_a_start_up(make_bench):
    bench = make_bench(NARROW, rig={})
    bench.unit.controller.strike("T", 60, 0.05)
    with pytest.raises(HeadError, match="lost its position"):
        bench.open_head()


def test_a_restart_finds_the_lost_position(make_bench):
    bench = make_bench(NARROW, rig={})
    head = bench.open_head()
    bench.unit.controller.strike("P", 60, bench.clock.now())
    bench.unit.controller.power_up(bench.clock.now() + 1)
    head.wait(20)
    head.move_to(0.1, 0)
    assert head.pose() == pytest.approx(truth(bench))


@pytest.mark.parametrize("marks", [True, False], ids=["!T!T!P!P*", "*"])
@pytest.mark.parametrize("axes", ["TP", "P", "T"])
def test_a_reset_counts_if_it_took_in_the_lost_axis(make_bench, marks, axes):
    bench = make_bench()
    bench.unit.controller.reset_marks, bench.unit.controller.reset_axes = marks, axes
    head = bench.open_head()
    bench.unit.controller.strike("P", 60, bench.clock.now())  # at step 0, where a reset would also leave it
    head.wait(0.1)
    for _ in range(2):
        with nullcontext() if "P" in axes else pytest.raises(HeadError, match="left out its pan axis"):
            assert head.grab("tele").pose == pytest.approx(truth(bench))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_owners_limits_are_kept_and_obeyed(make_bench, sign):
    limits = {"pan": (-30, 60), "tilt": (-10, 5)}
    bench = make_bench(hardware={"ptu": {"pan_sign": sign}}, owner_limits_deg=limits, pan_sign=sign)
    sent, head = overhear(bench), bench.open_head()
    assert np.degrees(head.rig.pan.limits) == pytest.approx(sorted((-30 * sign, 60 * sign)), abs=0.06)
    assert np.degrees(head.rig.tilt.limits) == pytest.approx((-10, 5), abs=0.06)
    head.move_to(head.rig.pan.limits[0], head.rig.tilt.limits[1])
    with pytest.raises(HeadError, match="limits"):
        head.move_to(0, math.radians(6))
    bench.unit.controller.strike("P", 60, bench.clock.now())
    with pytest.raises(HeadError, match="fovsim hw reset"):  # a sweep would leave them
        head.grab("tele")
    assert bench.unit.controller.limits == "owner" and not {"LE", "LD", "R"} & set(sent)


def test_limits_are_switched_on_only_if_they_are_off(make_bench):
    for found, wanted in (("factory", []), ("off", ["LE"])):
        bench = make_bench()
        bench.unit.controller.limits, sent = found, overhear(bench)
        bench.open_head().close()
        assert [command for command in sent if command in ("LE", "LU", "PNU")] == wanted


def test_a_saccade_takes_eight_commands_at_ten_a_second(make_bench):
    bench = make_bench()
    sent, head = overhear(bench), bench.open_head()
    head.move_to(0.1, 0.1)
    sent.clear()
    head.move_to(0.2, 0)
    head.grab("tele")
    assert sent == ["S", "PP223", "TP0", "I", "PP", "TP", "PP", "TP"]
    bench.unit.controller.receive(b"H " * 21, 1000)
    assert bench.unit.controller.take_output(1001.95).count(b"*") == 20


@pytest.mark.parametrize("echo", [True, False])
def test_a_corrupted_target_is_never_released(make_bench, echo):
    bench = make_bench({"pan": {"max_deg": 20}}, {"ptu": {"echo": echo}}, rig={})
    head, write, swaps = bench.open_head(), bench.unit.cable.write, iter([b"PP911 "])
    bench.unit.cable.write = lambda data: write(next(swaps, data) if data == b"PP111 " else data)
    head.move_to(0.1, 0)
    assert next(swaps, None) is None and set(bench.unit.controller.shafts["P"].goals) == {0, 111}


@pytest.mark.parametrize("ending", ["interrupt", "error", "close"])
def test_it_halts(make_bench, monkeypatch, ending):
    bench = make_bench()
    head = bench.open_head()
    head.move_to(2.5, 0, wait=False)
    bench.base.start_turn(3)
    if ending == "close":
        head.close()
        assert not any(camera.is_capturing for camera in bench.cameras.values())
    else:
        failure = KeyboardInterrupt if ending == "interrupt" else HeadError

        def fail_once(seconds):
            monkeypatch.undo()
            raise failure

        monkeypatch.setattr(bench.clock, "sleep", fail_once)
        with pytest.raises(failure):
            head.move_to(2.5, 0)
    bench.clock.sleep(20)
    assert 0 < truth(bench).pan < 1 and truth(bench).yaw < 0.2


def test_a_base_that_never_arrives_is_halted(make_bench):
    bench = make_bench({"base": {"speed_deg": 90}}, rig={"base": {"speed_deg": 0.1}})
    with pytest.raises(HeadError, match="still turning"):
        bench.open_head().turn_to(1)
    assert not bench.base.is_turning()


@pytest.mark.parametrize("kind", range(len(KINDS)), ids=KINDS)
def test_injected_faults_end_in_recovery_or_a_clear_error(kind):
    """The start of the campaign in benchmarks/hardware_faults.py."""
    for seed in range(kind, 5 * len(KINDS), len(KINDS)):
        outcome = Trial(seed).run()
        assert outcome.injected and not outcome.violations, seed
