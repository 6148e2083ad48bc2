"""The `fovsim hw` commands, and the envs on a head that is not the simulated one."""

import json
import re
import subprocess
import sys
from contextlib import closing, nullcontext
from types import SimpleNamespace

import cv2
import gymnasium
import numpy as np
import pytest
import yaml
from gymnasium.utils.env_checker import check_env

from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.head import Rig
from fovsim.head.rig_file import load_rig_file
from fovsim.inputs.errors import HeadError, InputError
from hw_bridge.cameras.bayer import TILES, mosaic
from hw_bridge.cameras.dc1394.settings import FireWireSettings
from hw_bridge.cameras.device import CameraSettings
from hw_bridge.cameras.genicam.camera import GenICamSettings
from hw_bridge.cameras.opencv import OpenCvSettings
from hw_bridge.check.cameras import check_tile, possible_tiles
from hw_bridge.check.motion import check_settling
from hw_bridge.cli.bring_up import RIGS
from hw_bridge.clock import VirtualClock
from hw_bridge.dynamixel.settings import DynamixelSettings
from hw_bridge.emulators.devices import DEFAULT_HARDWARE, EmulatedDevices, Emulator
from hw_bridge.emulators.source import EmulatedHeadSource
from hw_bridge.ptu.settings import PtuSettings
from hw_bridge.settings import Hardware, hardware_of
from hw_bridge.visca.settings import ViscaSettings


@pytest.mark.parametrize("path", sorted(RIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_rig_files_are_valid(path):
    file = load_rig_file(path)
    assert hardware_of(file).cameras(file.rig)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("bumblebee2", PtuSettings),
        ("bumblebee2", FireWireSettings),
        ("genicam", GenICamSettings),
        ("webcams", OpenCvSettings),
        ("visca", ViscaSettings),
        ("dynamixel", DynamixelSettings),
        ("emulated", Emulator),
    ],
)
def test_the_templates_name_every_key(name, settings):
    words = set(re.findall(r"\w+", (RIGS / f"{name}.yaml").read_text(encoding="utf-8")))
    assert set(settings.model_fields) - words <= (
        set() if name == "bumblebee2" else set(CameraSettings.model_fields)
    )


def test_the_commands_import_nothing_heavy():
    script = (
        "import sys, hw_bridge.cli.app; print({'cv2', 'serial', 'pydantic', 'pybullet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_list_shows_ports_and_guids(hw, make_bench, monkeypatch):
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: [SimpleNamespace(device="COM9")])
    monkeypatch.setattr("hw_bridge.cameras.dc1394.bindings.Library", lambda: make_bench().bus)
    guids = ["0x0000000000000001", "0x0000000000000002"]
    assert json.loads(hw("list", "--json").stdout) == {"serial_ports": ["COM9"], "firewire_guids": guids}


def test_outputs_are_not_replaced_unasked(hw, tmp_path):
    hw("rig", "emulated")
    (tmp_path / "child.yaml").write_text("extends: rig.yaml")
    for arguments, message in (
        (("rig",), "exists already"),
        (("rig", "--out", ".", "--force"), "as a folder"),
        (("rig", "--out", "rig.yaml/new.yaml"), "Cannot make the folder"),
        (("capture", "--head", "rig.yaml", "--out", "."), "new or empty folder"),
        (("calibrate", "tele", "--head", "rig.yaml", "--out", "child.yaml"), "exists already"),
        (("calibrate", "tele", "--head", "rig.yaml", "--out", "rig.yaml", "--force"), "cannot replace"),
        (("calibrate", "tele", "--head", "child.yaml", "--out", "rig.yaml", "--force"), "cannot replace"),
    ):
        with pytest.raises(InputError, match=message):
            hw(*arguments)
    assert (tmp_path / "rig.yaml").read_bytes() == (RIGS / "emulated.yaml").read_bytes()


@pytest.mark.parametrize("tile", TILES)
def test_the_tile_is_found_in_a_photograph(data, tile):
    photograph = cv2.imread(str(data / "stereo" / "cones" / "left.png"))[..., ::-1].copy()
    assert len(tiles := possible_tiles(mosaic(photograph, tile), False)) == 2 and tile in tiles
    photograph[100:280, 130:320] = (180, 70, 60)
    assert possible_tiles(mosaic(photograph, tile), True) == [tile]


def test_a_slow_camera_is_not_taken_for_a_shaking_one():
    with closing(
        EmulatedHeadSource(scenario={"extends": "exit_signs", "rig": {"frame_rate": 3.75}})
    ) as stage:
        assert check_settling(stage.reset(0)).status == "ok"


def test_check_corrects_a_wrongly_reported_tile(make_bench):
    head = make_bench(tile="GBRG", reported_tile="RGGB").open_head()  # the left eye sees orange
    assert check_tile(head.cameras["stereo"], True).changes == {"hardware": {"stereo": {"bayer": "GBRG"}}}
    assert check_tile(head.cameras["stereo"], False).status == "change"


def test_the_red_card_shows_a_wrongly_reported_tile(hw, tmp_path):
    (tmp_path / "rig.yaml").write_text("driver: emulated\nemulator: {tile: GBRG, reported_tile: GRBG}")
    changes = json.loads(hw("check", "--head", "rig.yaml", "--red", "--json").stdout)["changes"]
    assert changes == {"hardware": {"stereo": {"bayer": "GBRG"}, "tele": {"bayer": "GBRG"}}}


@pytest.mark.parametrize("crossed", [True, False])
def test_crossed_eyes_are_refused_at_the_first_pair_that_shows_them(crossed):
    wall = cv2.resize(np.random.default_rng(0).integers(0, 256, (60, 84, 3), np.uint8), (672, 480))
    shown = np.zeros_like(wall)

    def draw(name, *_):
        return shown[:, 14:654] if name == "right" else shown[:, :640]

    emulator = Emulator(eyes_crossed=crossed)
    head = EmulatedDevices(Rig(), Hardware(**DEFAULT_HARDWARE), emulator, draw, VirtualClock()).open_head()
    head.grab_stereo()  # in the dark
    shown = wall
    for _ in range(2):
        with pytest.raises(HeadError, match="crossed") if crossed else nullcontext():
            head.grab_stereo((64, 48))
    assert head.refuses_crossed_eyes == crossed


def test_a_search_is_scored_by_a_survey_or_not_at_all(tmp_path):
    agent, survey = load_agent("kalman"), tmp_path / "survey.yaml"
    scenario = {"extends": "exit_signs", "rig": {"base": None, "tele": {"fov_deg": 10.8}}}
    with closing(EmulatedHeadSource(scenario=scenario)) as stage:
        head, sample = stage.reset(1), stage.scenario.target.image  # one head for both, as with hardware
        with make_env(agent, head=head, target=sample) as env:
            unscored = run_episode(env, agent, 1)
        centres = [stage.truth.centre(body).tolist() for body in stage.truth.bodies("target")]
        position = unscored["detections"][0]["position"]
        centres.remove(min(centres, key=lambda centre: np.linalg.norm(np.subtract(centre, position))))
        survey.write_text(yaml.safe_dump({"targets": [*centres, np.negative(position).tolist()]}))
        with make_env(agent, head=head, target=sample, truth=survey) as env:
            surveyed = run_episode(env, agent, 1)
    assert unscored["found"] is None and (reports := len(unscored["detections"])) >= 2
    assert (surveyed["targets"], surveyed["found"], surveyed["false_positives"]) == (4, reports - 1, 1)


def test_ground_truth_knows_where_a_misaligned_telephoto_points(tmp_path):
    (tmp_path / "rig.yaml").write_text("base: {}\nemulator: {rig: {tele: {rotation_deg: [8, 0, 0]}}}")
    with closing(EmulatedHeadSource(load_rig_file(tmp_path / "rig.yaml"))) as stage:
        head = stage.reset(0)
        target = stage.truth.bodies("target")[0]
        centre, shares = stage.truth.centre(target), []
        head.turn_to(np.arctan2(centre[1], centre[0]))
        for rig in (head.rig, stage.scenario.rig):
            head.move_to(*rig.aim(centre, head.pose().yaw)[:2])
            shares.append(stage.truth.poster_shares(head.grab("tele"), [target])[0][0])
    assert shares == pytest.approx([0, 1], abs=0.1)


def test_gymnasium_accepts_the_emulated_head():
    with gymnasium.make("fovsim/Gaze-v0", head="emulated", observations=["tele", "pose"]) as env:
        check_env(env.unwrapped, skip_render_check=True)


def test_heads_that_cannot_be_opened(tmp_path):
    values = yaml.safe_load((RIGS / "bumblebee2.yaml").read_text())
    values["hardware"]["ptu"]["port"] = str(tmp_path / "no-such-port")
    for name, content in (("rig", values), ("bare", {"height": 1}), ("based", {**values, "base": {}})):
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(content))
    for options, error, message in (
        ({"head": tmp_path / "rig.yaml"}, HeadError, r"hardware\.ptu\.port"),
        ({"head": tmp_path / "bare.yaml"}, InputError, "no 'hardware' section"),
        ({"head": tmp_path / "based.yaml"}, InputError, "a driver for it"),
        ({"head": str(tmp_path / "absent.yaml")}, InputError, "no such file"),
        ({"head": "emulatd"}, InputError, "Did you mean 'emulated'"),
        ({"head": "hardware"}, InputError, "needs a rig file"),
        ({"head": 3}, InputError, "Head protocol"),
        ({"truth": tmp_path / "bare.yaml"}, InputError, "own ground truth"),
        ({"head": "emulated", "truth": tmp_path / "bare.yaml"}, InputError, "targets"),
    ):
        with pytest.raises(error, match=message):
            gymnasium.make("fovsim/Search-v0", **options)
