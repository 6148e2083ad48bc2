"""The VISCA driver and its emulator: on virtual time, on real ports, and under someone else's client."""

import math
import socket
import sys
import time
from contextlib import closing
from dataclasses import replace
from itertools import count

import pytest

from benchmarks.hardware_motor_faults import ViscaTrial
from fovsim.head import HeadError
from fovsim.head.rig_file import load_rig_file
from fovsim.inputs.errors import InputError
from fovsim.inputs.settings import merge
from hw_bridge.cli.bring_up import RIGS
from hw_bridge.clock import Clock, VirtualClock
from hw_bridge.emulators.units import UnitEmulator, emulate_unit
from hw_bridge.settings import hardware_of
from hw_bridge.visca.driver import open_visca

TEMPLATE = load_rig_file(RIGS / "visca.yaml")


def settings(rig=TEMPLATE.rig, **changes):
    sections = merge(TEMPLATE.sections, {"hardware": {"visca": changes}})
    return hardware_of(replace(TEMPLATE, rig=rig, sections=sections)).visca


def emulated(**changes):
    return emulate_unit(settings(**changes), TEMPLATE.rig, UnitEmulator(), VirtualClock())


@pytest.fixture(scope="module")
def sony(serve):
    return serve("emulate", "visca", "--over", "sony")


def test_the_bytes_are_those_of_the_manual():
    """Its table has 10° left as FF7B, 30° up as 0190, and 2× as 1606."""
    unit, sent = emulated(address=2), []
    mount, write = unit.open(TEMPLATE.rig), unit.cable.write
    unit.cable.write = lambda data: sent.append(data.hex(" ")) or write(data)
    mount.start_move(math.radians(10), math.radians(30))
    mount.start_zoom(2)
    mount.finish_move()
    assert "82 01 06 02 18 14 0f 0f 07 0b 00 01 09 00 ff" in sent and "82 01 04 47 01 06 00 06 ff" in sent
    assert unit.true_angles(unit.clock.now() + 1) == pytest.approx((math.radians(9.975), math.radians(30)))


@pytest.mark.parametrize("is_strict", [False, True])
def test_a_move_replaces_another_while_the_lens_goes_on(is_strict):
    unit = emulated(port="sony://ptz")
    unit.camera.is_strict, mount = is_strict, unit.open(TEMPLATE.rig)
    mount.start_zoom(10)
    for pan in (2, 1, -0.3):
        mount.start_move(pan, 0)
    unit.clock.sleep(3)
    assert (mount.angles()[0], mount.zoom()) == pytest.approx((-0.3, 10), abs=1e-3)


def test_a_camera_that_was_left_in_its_digital_zoom_is_not_taken_to_be_at_the_optical_end():
    unit = emulated()
    unit.camera._table._positions[-1] = 0x7AC0
    unit.lens.go(18, -10)
    assert unit.open(TEMPLATE.rig).zoom() > 30


@pytest.mark.parametrize("damaged", [{0}, {1}, {0, 1}, {0, 2}, {1, 2, 4}])
def test_damaged_positions_are_outvoted(damaged):
    unit = emulated()
    mount, answer, replies = unit.open(TEMPLATE.rig), unit.camera._inquiry, count()
    mount.start_move(0.3, 0)
    unit.clock.sleep(3)
    unit.camera._inquiry = lambda *asked: bytes([15 - (next(replies) in damaged)]) + answer(*asked)[1:]
    assert mount.angles() == pytest.approx(unit.true_angles(unit.clock.now()))


def test_a_camera_on_standby_or_at_another_address_is_named():
    unit = emulated()
    unit.camera.is_on = False
    with pytest.raises(HeadError, match="is on standby"):
        unit.open(TEMPLATE.rig)
    unit.camera.address = 3
    with pytest.raises(HeadError, match=r"no reply to 09 04 00.*hardware\.visca"):
        unit.open(TEMPLATE.rig)


def test_a_garbled_position_past_the_limits_is_stopped_near_them():
    unit = emulated()
    pan = TEMPLATE.rig.pan.model_copy(update={"max_deg": 20})
    mount = unit.open(TEMPLATE.rig.model_copy(update={"pan": pan}))
    mount.start_move(0.3, 0)
    unit.pan.target = unit.pan.highest
    unit.pan.go(start := unit.clock.now())
    mount.finish_move()
    farthest = max(unit.true_angles(start + tick / 20)[0] for tick in range(100))
    assert math.degrees(farthest) < 75 and mount.angles()[0] == pytest.approx(0.3, abs=1e-3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"port": "spy://x"}, "sony://HOST"),
        ({"port": "udp://ptz:99999"}, "port"),
        ({"zoom_positions": []}, "zoom_positions must"),
        ({"zoom_positions": [[1, 0], [12, 0x4000]]}, "17.9× apart"),
        ({"zoom_positions": [[0x10, 1], [2, 0]]}, "rising pairs"),
        (
            {"rig": TEMPLATE.rig.model_copy(update={"tilt": type(TEMPLATE.rig.tilt)()})},
            r"give tilt\.step_deg",
        ),
    ],
)
def test_what_a_camera_cannot_report_must_be_stated(changes, message):
    with pytest.raises(InputError, match=message):
        settings(**changes)


@pytest.mark.parametrize("way", ["sony", "udp", "tcp", "serial"])
def test_the_driver_on_real_ports(way, serve, sony):
    if way == "serial" and sys.platform == "win32":
        pytest.skip("needs a pseudo-terminal")
    port = sony if way == "sony" else serve("emulate", "visca", "--over", way, "--baud", "115200")
    with closing(open_visca(settings(port=port), TEMPLATE.rig, Clock())) as mount:
        mount.start_move(0.05, -0.03)
        mount.start_zoom(1.1)
        mount.finish_move()
        assert (*mount.angles(), mount.zoom()) == pytest.approx((0.05, -0.03, 1.1), abs=1e-3)


def test_visca_over_ip_drives_the_emulator(sony, monkeypatch):
    module = pytest.importorskip("visca_over_ip", reason="visca-over-ip is in the dev extra")
    with monkeypatch.context() as patch:  # it would listen on every interface, at the emulator's own port
        bind = socket.socket.bind
        patch.setattr(socket.socket, "bind", lambda self, _: bind(self, ("127.0.0.1", 0)))
        camera = module.Camera("127.0.0.1", int(sony.rpartition(":")[2]))
    camera.pantilt(24, 20, pan_position=40, tilt_position=-25)
    camera.zoom_to(0.0625)
    deadline = time.monotonic() + 10
    while (camera.get_pantilt_position(), camera.get_zoom_position()) != ((40, -25), 1024):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    with pytest.raises(module.exceptions.ViscaException, match="Syntax"):
        camera.pantilt(24, 20, pan_position=5000, tilt_position=0)
    camera.close_connection()
    with closing(open_visca(settings(port=sony), TEMPLATE.rig, Clock())) as mount:
        assert mount.angles() == pytest.approx((math.radians(-3), math.radians(-1.875)))


@pytest.mark.parametrize("seed", range(len(ViscaTrial.KINDS)))
def test_seeded_faults(seed):
    """The start of the campaign in benchmarks/hardware_faults.py."""
    outcome = ViscaTrial(seed).run()
    assert outcome.injected and not outcome.violations
