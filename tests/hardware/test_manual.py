"""The examples of docs/hardware.md, on emulated devices."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from typer.testing import CliRunner

from fovsim.cli.main import app
from fovsim.envs.tasks.referees import load_survey
from fovsim.head import HeadError
from fovsim.head.rig_file import load_rig_file
from fovsim.inputs.settings import merge
from fovsim.sim.scenario.loading import load_scenario
from hw_bridge.cli.shared import advice
from hw_bridge.clock import Clock
from hw_bridge.emulators.base import EmulatedBase

PAGE = (Path(__file__).parents[2] / "docs" / "hardware.md").read_text(encoding="utf-8")
RIG = Path("rig.yaml")


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def run(line, *options, status=0):
    arguments = [*shlex.split(line, comments=True)[1:], *options]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in options else result.stdout


def edit_rig(changes):
    RIG.write_text(yaml.safe_dump(merge(yaml.safe_load(RIG.read_text(encoding="utf-8")), changes)))
    return changes


@pytest.fixture(autouse=True)
def in_a_folder_with_a_sign(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(load_scenario("exit_signs").target.image, "sign.png")


def test_the_bring_up_finds_what_the_emulated_rig_hides():
    write, show, check, check_red, capture, stereo, tele, search = examples("sh")[0].splitlines()
    run(write.replace("bumblebee2", "emulated"))
    assert "Serial ports" in run(show)

    with pytest.raises(HeadError, match=r"eyes are crossed.*swap_eyes to true"):
        run(search.replace("calibrated", "rig"))
    changes = [edit_rig(run(check, "--json", status=1)["changes"]) for _ in range(2)]
    assert changes[0] == {"hardware": {"stereo": {"swap_eyes": True}, "ptu": {"tilt_sign": -1}}}
    # 5 px of ringing fade to 1 in 0.55 s.
    assert changes[1] == {"settle_seconds": pytest.approx(0.6, abs=0.15)}
    assert [finding["status"] for finding in run(check_red, "--json")["findings"]] == ["ok", "ok"]
    run(capture, "--count", "6")
    edit_rig(yaml.safe_load(run(stereo).splitlines()[-1]))

    run(tele, "--places", "8")
    rig = load_rig_file("calibrated.yaml").rig
    assert rig.left.fov_deg == pytest.approx(85, abs=0.5) and rig.left.fov_deg != 85
    assert np.subtract(rig.left.position, rig.right.position) == pytest.approx((0, 0.12, 0), abs=0.001)
    bias = np.degrees(np.subtract(rig.left.principal_point, (319.5, 239.5)) / rig.camera("left").fx)
    assert np.abs(bias).max() < 0.1  # the chessboard's error, which the telephoto must share to aim true
    assert rig.tele.rotation_deg[:2] - bias == pytest.approx((0.8, -0.6), abs=0.05)
    assert (rig.tele.rotation_deg[2], rig.tele.fov_deg) == pytest.approx((0.5, 10.5), abs=0.2)
    result = run(search, "--seed", "1", "--json")
    assert result["found"] >= 2 and result["false_positives"] == 0


def test_the_twin_and_the_survey():
    run("fovsim hw rig bumblebee2")
    for example in examples("yaml"):
        Path(example.split()[1]).write_text(example)
    assert load_scenario("twin.yaml").rig == load_rig_file(RIG).rig
    assert len(load_survey("survey.yaml").targets) == 2


def test_a_base_of_ones_own(rig_file):
    edit_rig({"base": {"speed_deg": 18}})
    base = EmulatedBase(18, Clock())
    (example,) = examples("python")
    exec(example, names := {"MyBase": lambda: base})
    assert names["head"].base is base and names["env"].unwrapped.source.reset(0) is names["head"]


def test_a_lone_change_can_be_pasted_into_a_rig_file():
    assert advice({"settle_seconds": 0.5}).endswith("\nsettle_seconds: 0.5")
