"""The `fovsim hw` commands, and the envs on a head that is not the simulated one."""

import json
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import cv2
import gymnasium
import numpy as np
import pytest
import yaml
from gymnasium.utils.env_checker import check_env
from typer.testing import CliRunner

from benchmarks.hardware_stereo import range_errors
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.head.rig_file import load_rig_file
from fovsim.inputs.errors import HeadError, InputError
from fovsim.inputs.yaml_files import merge
from hw_bridge.cameras.bayer import TILES, mosaic
from hw_bridge.check.cameras import check_tile, possible_tiles
from hw_bridge.cli.app import app
from hw_bridge.cli.bring_up import RIGS
from hw_bridge.emulators.stage import EmulatedStage
from hw_bridge.opening import hardware_of


@pytest.fixture
def hw(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("path", sorted(RIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_rig_files_are_valid(path):
    assert hardware_of(load_rig_file(path)).tele


def test_the_commands_import_nothing_heavy():
    script = (
        "import sys, hw_bridge.cli.app; print({'cv2', 'serial', 'pydantic', 'pybullet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_list_shows_ports_and_guids(hw, make_bench, monkeypatch):
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: [SimpleNamespace(device="COM9")])
    monkeypatch.setattr("hw_bridge.dc1394.bindings.Library", lambda: make_bench().bus)
    guids = ["0x0000000000000001", "0x0000000000000002"]
    assert json.loads(hw("list", "--json").stdout) == {"serial_ports": ["COM9"], "firewire_guids": guids}


def test_check_and_calibrate_find_what_the_emulated_rig_hides(hw, tmp_path):
    hw("rig", "emulated")
    with pytest.raises(InputError, match="exists already"):
        hw("rig")
    rig, changes = tmp_path / "rig.yaml", []
    for _ in range(2):
        result = hw("check", "--head", rig, "--json")
        assert result.exit_code == 1
        changes.append(json.loads(result.stdout)["changes"])
        rig.write_text(yaml.safe_dump(merge(yaml.safe_load(rig.read_text()), changes[-1])))
    assert changes[0] == {"hardware": {"stereo": {"swap_eyes": True}, "ptu": {"tilt_sign": -1}}}
    assert changes[1] == {
        "settle_seconds": pytest.approx(0.6, abs=0.15)
    }  # 5 px of ringing fade to 1 in 0.55 s
    hw("calibrate", "tele", "--head", rig, "--places", 8, "--out", "new/calibrated.yaml")
    tele = load_rig_file("new/calibrated.yaml").rig.tele
    assert tele.rotation_deg[:2] == pytest.approx((0.8, -0.6), abs=0.05)
    assert (tele.rotation_deg[2], tele.fov_deg) == pytest.approx((0.5, 10.5), abs=0.2)


@pytest.mark.parametrize("tile", TILES)
def test_the_tile_is_found_in_a_photograph(data, tile):
    photograph = cv2.imread(str(data / "stereo" / "cones" / "left.png"))[..., ::-1].copy()
    assert len(tiles := possible_tiles(mosaic(photograph, tile), False)) == 2 and tile in tiles
    photograph[100:280, 130:320] = (180, 70, 60)
    assert possible_tiles(mosaic(photograph, tile), True) == [tile]


def test_check_corrects_a_wrongly_reported_tile(make_bench):
    head = make_bench(tile="GBRG", reported_tile="RGGB").open_head()  # the left eye sees orange
    assert check_tile(head.cameras["stereo"], True).changes == {"hardware": {"stereo": {"bayer": "GBRG"}}}
    assert check_tile(head.cameras["stereo"], False).status == "change"


def test_calibrating_a_real_bumblebee2(hw, data, tmp_path):
    result = json.loads(hw("calibrate", "stereo", data / "bumblebee2", "--square", 0.034, "--json").stdout)
    assert result["baseline"] == pytest.approx(0.119, abs=0.005) and result["pairs"] == 4
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump({"calibration": result["files"]}))
    rig = load_rig_file("rig.yaml").rig
    assert np.subtract(rig.left.position, rig.right.position) == pytest.approx((0, 0.119, 0), abs=0.005)


def test_chessboard_mistakes(hw, tmp_path):
    hw("capture", "--head", "emulated", "--out", "room", "--count", 3)
    assert len(list((tmp_path / "room").glob("*/*.png"))) == 9
    for arguments, message in (
        (("room", "--square", 0.03), "only 0 pairs"),
        (("room", "--square", 34), "metres"),
        (("room", "--square", 0.03, "--board", "7x7"), "different"),
        (("room/01", "--square", 0.03), "found 1 pairs"),
    ):
        with pytest.raises(InputError, match=message):
            hw("calibrate", "stereo", *arguments)


def test_range_on_a_middlebury_pair(data):
    errors = range_errors(data / "stereo" / "cones", 300)["fovsim"]
    assert np.nanmedian(errors) < 0.02 and np.mean(errors < 0.05) > 0.6


def test_a_search_is_scored_by_ground_truth_by_a_survey_or_not_at_all(tmp_path):
    agent, scenario = (
        load_agent("kalman"),
        {"extends": "exit_signs", "rig": {"base": None, "tele": {"fov_deg": 10.8}}},
    )
    with make_env(agent, scenario=scenario, head="emulated") as env:
        scored, sample = run_episode(env, agent, 1), env.sample
        centres = [env.stage.truth.centre(body).tolist() for body in env.stage.truth.bodies("target")]
    assert scored["found"] >= 2 and scored["false_positives"] == 0

    position = scored["detections"][0]["position"]
    centres.remove(min(centres, key=lambda centre: np.linalg.norm(np.subtract(centre, position))))
    (tmp_path / "survey.yaml").write_text(
        yaml.safe_dump({"targets": [*centres, np.negative(position).tolist()]})
    )
    with closing(EmulatedStage(scenario=scenario)) as stage:
        head = stage.reset(1)  # one head for both episodes, as with hardware
        with make_env(agent, head=head, target=sample, truth=tmp_path / "survey.yaml") as env:
            surveyed = run_episode(env, agent, 1)
        with make_env(agent, head=head, target=sample) as env:
            unscored = run_episode(env, agent, 1)
    assert (surveyed["targets"], surveyed["found"], surveyed["false_positives"]) == (
        4,
        scored["found"] - 1,
        1,
    )
    assert unscored["found"] is None and len(unscored["detections"]) >= 2


def test_ground_truth_knows_where_a_misaligned_telephoto_points(tmp_path):
    (tmp_path / "rig.yaml").write_text("base: {}\nemulator: {rig: {tele: {rotation_deg: [8, 0, 0]}}}")
    with closing(EmulatedStage(load_rig_file(tmp_path / "rig.yaml"))) as stage:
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
