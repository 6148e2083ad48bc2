"""Searches, recordings and bring-up without stereo, with a fixed wide camera, and with a zoom."""

import json
import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import yaml

from fovsim.envs.gaze import GazeEnv
from fovsim.envs.search import SearchEnv
from fovsim.experiments.episode import run_episode
from fovsim.gaze.parallax import parallax
from fovsim.head import HeadError, Rig
from fovsim.inputs.errors import InputError
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.simulation import Simulation
from fovsim_agents.predictive import Predictive

FIXED = {"left": {"fixed": True, "position": [0, 0.3, 0]}, "right": None}
ZOOM = {"left": None, "zoom": {"widest_deg": 70, "narrowest_deg": 3, "seconds": 1}}


def room(rig, **target):
    return {"extends": "exit_signs", "rig": rig, "target": target, "distractors": {"count": 4}}


def search(scenario, seed=0, **options):
    with SearchEnv(scenario, **Predictive().env_kwargs, **options) as env:
        result = run_episode(env, Predictive(), seed)
        centres = [env.truth.centre(body) for body in env.truth.targets()] if env.truth else None
    return result, env.search, centres


def test_parallax_aims_a_telephoto_far_from_the_wide_camera_and_gives_ranges():
    result, _, centres = search(room(FIXED))
    assert (result["found"], result["false_positives"]) == (4, 0) and result["fixations"] <= 5
    for detection in result["detections"]:
        assert min(math.dist(detection["position"], centre) for centre in centres) < 0.1


def test_a_misaligned_telephoto_gives_no_range():
    with closing(Simulation(room({"right": None}))) as simulation:
        head = simulation.reset(0)
        centre = simulation.truth.centre(simulation.truth.targets()[0])
        head.move_to(*head.rig.aim(centre)[:2])
        wide, tele = head.grab("left"), head.grab("tele")
        found = parallax(tele, wide, 1.0)
        assert found.is_range and found.distance == pytest.approx(math.dist(centre, head.rig.pivot), rel=0.1)
        believed = Rig(tele={"rotation_deg": (0.5, 0, 0)}).camera("tele")
        assert not parallax(replace(tele, camera=believed), wide, 3.0).is_range


def test_a_zoom_fits_large_signs_and_its_recording_replays(tmp_path):
    pytest.importorskip("mcap")
    pytest.importorskip("rosbags")
    from hw_bridge.recording.replay import Recording

    rig = ZOOM | {"base": None, "pan": {"min_deg": -60, "max_deg": 60}}
    scenario, path = room(rig, size=0.6, count=4), tmp_path / "run.mcap"
    result, done, _ = search(scenario, record=path)
    assert result["found"] == result["targets"] == result["fixations"] > 0
    assert all(found.frame.camera.fov_deg > 10 for found in done.detections)
    replayed = search(None, head=path)[0]
    assert (replayed["detections"], replayed["task_seconds"]) == (
        result["detections"],
        result["task_seconds"],
    )

    head, frame = Recording(path).reset(), done.detections[0].frame
    head.move_to(frame.pan, frame.tilt)
    with pytest.raises(HeadError, match=r"no tele frame 5\.0° wide"):
        head.grab("tele")
    head.zoom_to(frame.camera.fov[0])
    assert np.array_equal(head.grab("tele").image, frame.image)


def test_one_camera_says_that_it_knows_no_range(fovsim_here, tmp_path):
    rig = ZOOM | {"base": None, "pan": {"min_deg": -60, "max_deg": 60}}
    (tmp_path / "room.yaml").write_text(yaml.safe_dump(room(rig)))
    assert "range unknown" in fovsim_here("search", "room.yaml", "--out", "run").stdout
    detections = json.loads((tmp_path / "run/result.json").read_text())["detections"]
    assert {(each["position"], each["range"]) for each in detections} == {(None, None)}
    assert "range unknown" in (tmp_path / "run/report.html").read_text(encoding="utf-8")


def test_the_examples_of_the_manual(doc_examples):
    for text in doc_examples("docs/rigs.md", "yaml"):
        assert load_scenario(yaml.safe_load(text)).rig.camera_names == ("left", "tele")
    exec(doc_examples("docs/rigs.md", "python")[0], {})


@pytest.mark.parametrize("name", ["right", "depth"])
def test_observations_that_need_stereo_are_refused(name):
    with pytest.raises(InputError, match=f"'{name}' needs stereo"):
        GazeEnv(room({"right": None}), observations=["left", name])


def bring_up(fovsim_here, tmp_path, believed, emulator, *command):
    text = yaml.safe_dump({"driver": "emulated", "frame_rate": 5, **believed, "emulator": emulator})
    (tmp_path / "rig.yaml").write_text(text)
    return json.loads(fovsim_here("hw", *command, "--head", "rig.yaml", "--json").stdout)


def test_the_check_finds_a_slow_zoom_and_a_fixed_camera_that_moves(fovsim_here, tmp_path):
    believed = FIXED | {"zoom": ZOOM["zoom"]}
    true = {"right": None, "zoom": ZOOM["zoom"] | {"seconds": 3}}
    changes = bring_up(fovsim_here, tmp_path, believed, {"rig": true, "tilt_sign": -1}, "check")["changes"]
    assert changes == {
        "zoom": {"seconds": pytest.approx(3, abs=0.15)},
        "left": {"fixed": False},
        "hardware": {"motors": {"tilt_sign": -1}},
    }


def test_a_walls_distance_stands_in_for_stereo(fovsim_here, tmp_path):
    with closing(Simulation("exit_signs")) as simulation:
        simulation.reset(0)
        wall = simulation.truth.room_size[0] / 2
    true = {"rig": FIXED | {"tele": {"fov_deg": 5.2, "rotation_deg": [0.8, -0.6, 0.5]}}}
    options = "calibrate", "tele", "--places", 6, "--distance", wall
    found = bring_up(fovsim_here, tmp_path, FIXED, true, *options)["changes"]["tele"]
    assert [found["fov_deg"], *found["rotation_deg"]] == pytest.approx([5.2, 0.8, -0.6, 0.5], abs=0.1)


def test_one_camera_is_calibrated_by_its_own_motion(fovsim_here, tmp_path):
    true = {"rig": ZOOM | {"zoom": ZOOM["zoom"] | {"widest_deg": 65}}}
    found = bring_up(fovsim_here, tmp_path, ZOOM, true, "calibrate", "tele", "--places", 6)
    assert found["changes"]["zoom"]["widest_deg"] == pytest.approx(65, abs=0.6)
