"""The Dynamixel driver on emulated servos, and ROBOTIS's SDK on the same, through a pseudo-terminal."""

import math
import struct
import sys
import time
from contextlib import closing

import pytest
import yaml

from benchmarks.hardware_motor_faults import DynamixelTrial
from fovsim.head import HeadError
from fovsim.head.rig_file import load_rig_file
from hw_bridge.cli.bring_up import RIGS
from hw_bridge.clock import VirtualClock
from hw_bridge.dynamixel import table
from hw_bridge.dynamixel.driver import open_servos
from hw_bridge.emulators.units import UnitEmulator, emulate_unit
from hw_bridge.settings import hardware_of

sdk = pytest.importorskip("dynamixel_sdk", reason="needs the extra 'dynamixel'")
TEMPLATE = load_rig_file(RIGS / "dynamixel.yaml")
RIG = TEMPLATE.rig


@pytest.fixture
def unit():
    return emulate_unit(hardware_of(TEMPLATE).dynamixel, RIG, UnitEmulator(), VirtualClock())


def go(mount, pan, tilt):
    mount.start_move(pan, tilt)
    mount.finish_move()


def test_the_addresses_are_those_of_the_makers_tables():
    easy = pytest.importorskip("dynamixel_easy_sdk.control_table")
    names = {
        "Operating Mode": table.OPERATING_MODE,
        "Drive Mode": table.DRIVE_MODE,
        "Max Position Limit": table.MAX_POSITION,
        "Min Position Limit": table.MIN_POSITION,
        "Torque Enable": table.TORQUE,
        "Hardware Error Status": table.HARDWARE_ERROR,
        "Profile Acceleration": table.PROFILE_ACCELERATION,
        "Profile Velocity": table.PROFILE_VELOCITY,
        "Goal Position": table.GOAL_POSITION,
        "Present Position": table.PRESENT_POSITION,
    }
    models = list(filter(table.is_known_model, easy.ControlTable.parsingModelList()))
    assert len(models) > 30
    for model in models:
        theirs = easy.ControlTable.getControlTable(model)
        assert {name: theirs[name].address for name in names} == names


def test_opening_moves_nothing_and_keeps_the_eeprom_and_its_limits(unit):
    struct.pack_into("<2i", unit.servos[0].memory, table.MAX_POSITION, 2048 + 512, 1024)
    eeprom = [servo.memory[: table.TORQUE] for servo in unit.servos]
    with closing(unit.open(RIG)) as mount:
        assert (mount.rig.pan.min_deg, mount.rig.pan.max_deg) == (-90, 45) and set(unit.pan.goals) == {0}
        go(mount, math.pi / 4, 0)
        assert unit.servos[0].read(table.GOAL_POSITION, 4, 0) == struct.pack("<i", 2560)
    assert [servo.memory[: table.TORQUE] for servo in unit.servos] == eeprom
    assert all(servo.memory[table.TORQUE] for servo in unit.servos)


def test_a_loaded_servo_reports_where_it_is_and_does_not_creep_at_each_halt(unit):
    unit.servos[1].droop, mount = 5, unit.open(RIG)
    go(mount, 0, 0.3)
    for _ in range(3):
        mount.halt()
        mount.finish_move()
    assert mount.angles()[1] == pytest.approx(mount.rig.tilt.quantise(0.3) - math.radians(5 * table.STEP_DEG))


def test_a_servo_that_restarts_is_brought_back_at_the_rigs_speed(unit, caplog):
    unit.servos[1].fall, mount = 300, unit.open(RIG)
    go(mount, 0, 0.3)
    unit.servos[1].power_up(unit.clock.now())
    assert not mount.has_stayed() and "tilt servo (ID 2) has restarted" in caplog.text
    mount.finish_move()
    assert mount.angles()[1] == pytest.approx(0.3, abs=1e-3)
    assert unit.tilt.speed * table.STEP_DEG == pytest.approx(RIG.tilt.speed_deg, rel=0.02)


def test_a_shutdown_names_its_cause_and_the_other_servo_still_halts(unit):
    mount = unit.open(RIG)
    mount.start_move(0, 0.7)
    unit.servos[0].shut_down(0x24, unit.clock.now())
    with pytest.raises(HeadError, match=r"pan servo.*overheated and it is overloaded.*fovsim hw reset"):
        mount.halt()
    assert unit.tilt.target < 100
    go(open_servos(unit.settings, RIG, unit.clock, unit.cable.connect, reboot=True), 0.1, 0)


def test_a_silent_servo_does_not_keep_the_other_from_halting(unit):
    mount = unit.open(RIG.model_copy(update={"tilt": RIG.tilt.model_copy(update={"speed_deg": 3})}))
    mount.start_move(0, 0.7)
    unit.servos[0].deaf_until = math.inf
    with pytest.raises(HeadError, match="from ID 1"):
        mount.halt()
    assert unit.tilt.target < 200


@pytest.mark.parametrize(
    ("address", "value", "message"),
    [
        (table.MODEL + 1, 1, "model 292"),
        (table.OPERATING_MODE, 1, "Mode 3"),
        (table.DRIVE_MODE, 4, "profile"),
    ],
)
def test_a_servo_of_another_kind_is_refused_before_it_moves(unit, address, value, message):
    unit.servos[1].memory[address] = value
    with pytest.raises(HeadError, match=f"tilt servo.*{message}"):
        unit.open(RIG)
    assert not any(servo.memory[table.TORQUE] for servo in unit.servos)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_makers_sdk_and_then_our_driver_on_the_terminal(serve, hw, tmp_path, monkeypatch):
    monkeypatch.setattr(sdk.port_handler, "LATENCY_TIMER", 2000)  # for a busy computer
    port, packets = sdk.PortHandler(terminal := serve("emulate", "dynamixel")), sdk.PacketHandler(2.0)
    assert port.setBaudRate(57600) and packets.ping(port, 2) == (1060, sdk.COMM_SUCCESS, 0)
    goals, positions = sdk.GroupSyncWrite(port, packets, 116, 4), sdk.GroupSyncRead(port, packets, 132, 4)
    for number, goal in ((1, 2100), (2, 2000)):
        assert packets.write1ByteTxRx(port, number, 64, 1) == (sdk.COMM_SUCCESS, 0)
        assert goals.addParam(number, list(goal.to_bytes(4, "little"))) and positions.addParam(number)
    assert goals.txPacket() == sdk.COMM_SUCCESS
    deadline = time.monotonic() + 10
    while positions.txRxPacket() or [positions.getData(number, 132, 4) for number in (1, 2)] != [2100, 2000]:
        assert time.monotonic() < deadline
        time.sleep(0.03)
    assert packets.write4ByteTxRx(port, 1, 116, 5000)[1] == sdk.ERRNUM_DATA_LIMIT
    assert packets.write1ByteTxRx(port, 1, 11, 1)[1] == sdk.ERRNUM_ACCESS
    port.closePort()
    values = {"extends": str(TEMPLATE.path), "hardware": {"dynamixel": {"port": terminal}}}
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump(values))
    assert "in steps of 0.0879°" in hw("reset", "--head", "rig.yaml").stdout


@pytest.mark.parametrize("seed", range(len(DynamixelTrial.KINDS)))
def test_seeded_faults(seed):
    """The start of the campaign in benchmarks/hardware_faults.py."""
    outcome = DynamixelTrial(seed).run()
    assert outcome.injected and not outcome.violations
