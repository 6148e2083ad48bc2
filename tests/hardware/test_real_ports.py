"""`fovsim hw emulate-ptu` in real time, under other people's clients and under our driver with pyserial."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing

import pytest
import serial
import yaml

from fovsim.head import HeadError, Rig
from fovsim.inputs.errors import InputError
from hw_bridge.clock import Clock
from hw_bridge.opening import open_head
from hw_bridge.ptu.driver import PanTiltUnit
from hw_bridge.ptu.link import Link, open_port
from hw_bridge.ptu.lost_steps import LostSteps
from hw_bridge.ptu.settings import PtuSettings

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


@pytest.fixture(scope="module")
def address(serve_ptu):
    return serve_ptu("--tcp", "0")


def ask(port, commands):
    with serial.serial_for_url(port, timeout=5) as line:
        line.write(commands)
        return [line.read_until(b"\n") for _ in commands.split()]


def test_flirptu_drives_the_terminal(terminal):
    flirptu = pytest.importorskip("flirptu", reason="flirptu is in the dev extra")
    ask(terminal, b"EE FV ")
    unit = flirptu.PTU(terminal, baud=38400, timeout=5)
    assert (unit.echo, unit.panResolution, unit.minTilt, unit.maxPan) == (True, 185.1428, -907, 3090)
    assert unit.maxPanSpeed == 2902
    assert unit.setPosition(120, -60, blocking=True) and unit.getPosition() == (120, -60)
    unit.echo = False
    assert unit.setPositionAndSpeed(50, 10, 900, 800, blocking=True) and unit.getTargetSpeed() == (900, 800)
    assert unit.setPositionOffset(-50, -10, blocking=True) and unit.getTargetPosition() == (0, 0)
    with pytest.warns(RuntimeWarning, match="Maximum allowable Pan position is 3090"):
        assert not unit.setPanPosition(4000)
    del unit  # halts and closes


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_flir_ptu_drives_the_tcp_port(address):
    module = pytest.importorskip("flir_ptu.ptu", reason="flir-ptu is in the dev extra, and needs telnetlib")
    unit = module.PTU("127.0.0.1", int(address.rpartition(":")[2]))
    unit.connect()
    with closing(unit.stream):
        unit.send_command("fv")
        unit.pan(90)
        unit.tilt(-40)
        assert (unit.pan(), unit.tilt(), unit.pan_offset()) == ("90", "-40", "90")


def test_our_driver_over_tcp(address):
    with closing(PanTiltUnit(PtuSettings(port=address), Rig(), Clock())) as unit:
        unit.start_move(0.05, -0.02)
        unit.finish_move()
        assert unit.angles() == pytest.approx((0.05, -0.02), abs=5e-4)


def test_a_real_sockets_last_words_are_heard():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        settings = PtuSettings(port=f"socket://127.0.0.1:{listener.getsockname()[1]}")
        link = Link(settings, Clock(), open_port, LostSteps.of_port(settings.port))
        with listener.accept()[0] as unit:
            unit.sendall(b"!P")
        link.interrupt("H")  # which the closed end answers with a reset
        link.close()
    assert LostSteps.of_port(settings.port).axes == {"P"}


def test_a_rig_file_opens_a_whole_head(terminal, rig_file):
    with open_head(rig_file) as head:
        head.move_to(0.02, 0.01)
        frames = *head.grab_stereo(), head.grab("tele")
        with pytest.raises(HeadError, match="another program has it open"):
            open_head(rig_file)
    assert [frame.image.mean() for frame in frames] == pytest.approx([50, 200, 120], abs=3)
    assert ask(terminal, b"PP TP ") == [b"PP * 22\r\n", b"TP * 11\r\n"]


def test_an_installed_base_is_found_by_name(rig_file, tmp_path, monkeypatch):
    (tmp_path / "robot-1.dist-info").mkdir()
    (tmp_path / "robot-1.dist-info" / "METADATA").write_text("Name: robot\nVersion: 1\n")
    (tmp_path / "robot-1.dist-info" / "entry_points.txt").write_text(
        "[fovsim.bases]\nmine = my_robot:open_base\n"
    )
    (tmp_path / "my_robot.py").write_text(
        "from hw_bridge.clock import Clock\nfrom hw_bridge.emulators.base import EmulatedBase\n"
        "def open_base(speed): return EmulatedBase(speed, Clock())"
    )
    monkeypatch.syspath_prepend(tmp_path)
    base = {"driver": "mine", "options": {"speed": 900}}
    (tmp_path / "based.yaml").write_text(
        yaml.safe_dump({"extends": "rig.yaml", "base": {}, "hardware": {"base": base}})
    )
    with open_head(tmp_path / "based.yaml") as head:
        head.turn_to(1)
        assert head.grab("tele").yaw == 1
    (tmp_path / "typo.yaml").write_text("extends: based.yaml\nhardware: {base: {options: {sped: 1}}}")
    with pytest.raises(InputError, match=r"'sped'.*takes \(speed\)"):
        open_head(tmp_path / "typo.yaml")


def test_a_port_may_be_named_by_its_usb_path(terminal, tmp_path):
    (link := tmp_path / "pci-0000:00:14.0-usb-0:1:1.0-port0").symlink_to(terminal)
    with closing(PanTiltUnit(PtuSettings(port=str(link)), Rig(), Clock())) as unit:
        assert unit.joints[0].has_whole_travel


def test_a_silent_port_is_named_while_the_driver_waits(caplog):
    ends = os.openpty()
    settings = PtuSettings(
        port=os.ttyname(ends[1]), reply_seconds=0.05, recovery_seconds=0.1, reset_seconds=0.1
    )
    with pytest.raises(HeadError, match=r"hardware\.ptu\.port and baud"):
        PanTiltUnit(settings, Rig(), Clock())
    assert settings.port in caplog.text
    for end in ends:
        os.close(end)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_program_that_is_stopped_halts_the_unit(terminal, rig_file, stop):
    script = (
        "import signal, sys, time; from hw_bridge.opening import open_head\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # a background job starts without it
        "head = open_head(sys.argv[1]); head.move_to(2.7, 0, wait=False); print(flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script, rig_file], stdout=subprocess.PIPE) as program:
        assert program.stdout.readline()
        program.send_signal(stop)
    time.sleep(0.05)
    position, target = (int(line.split()[-1]) for line in ask(terminal, b"PP PO "))
    assert position == target < 3000
