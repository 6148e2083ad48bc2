"""Files that fovsim 0.1.0 wrote or read. Never write them again; a new format adds a folder.

To keep them small, the data set is cut to four views, and the result's copy of its scenario is left out.
`tests/trials/test_stored_folders.py` has the trials folder.
"""

import json
from pathlib import Path

import pytest

from fovsim.envs.tasks.referees import load_survey
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.head.rig_file import load_rig_file
from fovsim.inputs.images import read_image
from fovsim.report.log import EpisodeLog
from fovsim.report.page import report_page
from fovsim.sim.scenario.loading import load_scenario
from fovsim.vision import Recognizer

STORED = Path(__file__).with_name("version_1")


def test_the_scenario_the_rig_and_the_survey():
    scenario, rig = load_scenario(STORED / "scenario.yaml"), load_rig_file(STORED / "rig.yaml").rig
    assert scenario.room.size == (5, 4, 2.6) and scenario.rig == rig
    assert (rig.height, rig.tele.fov_deg, rig.camera("tele").size) == (1.1, 8, (48, 32))
    survey = load_survey(STORED / "survey.yaml")
    assert survey.tolerance == 0.3
    assert [target.position for target in survey.targets] == [(2.5, 0.6, 1.0), (0, -2, 1.4)]


def test_the_result_still_makes_a_report_and_todays_has_all_its_keys(fovsim_here):
    stored = json.loads((STORED / "result.json").read_text())
    assert "4 of 4" in report_page(stored, EpisodeLog({}), None)
    today = json.loads(fovsim_here("search", "--seed", 1, "--json").stdout)
    for part in (
        lambda result: result,
        lambda result: result["settings"],
        lambda result: result["detections"][0],
    ):
        kinds = {key: type(value) for key, value in part(stored).items() if value is not None}
        assert kinds == {key: type(part(today)[key]) for key in kinds}


def test_the_model_gives_the_probabilities_that_it_gave():
    model = Recognizer.load(STORED / "model.npz")
    pictures = [read_image(path) for path in sorted(STORED.glob("dataset/images/train/*/*.png"))]
    assert list(model.classes_) == ["dice", "rubber_duck"]
    assert model.predict_proba(pictures)[:, 0] == pytest.approx([0.789, 0.787, 0.344, 0.344], abs=0.01)


def test_the_data_set_can_be_learnt_from(fovsim_here):
    views = json.loads((STORED / "dataset/dataset.json").read_text())["views"]
    done = fovsim_here("train", STORED / "dataset/images/train", "--out", "model.npz")
    assert done.returncode == 0, done.stderr
    named = Recognizer.load("model.npz").classes_
    assert set(named) == {view["label"] for view in views}


def test_the_policy_runs_with_its_settings():
    pytest.importorskip("onnxruntime")
    agent = load_agent(STORED / "policy.onnx")
    with make_env(agent, scenario=STORED / "scenario.yaml") as env:
        assert agent.act(env.reset(seed=0)[0]) == 0
        assert run_episode(env, agent, 0)["truncated"] and env.steps == 3
        assert (env.task.name(), env.attention_choice) == ("posters", "top-down")


def test_the_recording_replays_by_itself(fovsim_here):
    pytest.importorskip("mcap")
    pytest.importorskip("rosbags")
    result = json.loads(fovsim_here("search", "--head", STORED / "recording.mcap", "--json").stdout)
    assert (result["agent"], result["seed"], result["settings"]["profile"]) == ("random", 5, "paper")
    assert (result["fixations"], result["attempts"], result["cut_short"]) == (1, 10, False)
    assert result["task_seconds"] == pytest.approx(3.063333)
