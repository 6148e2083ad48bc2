import json
import signal
from contextlib import closing

import numpy as np
import pytest

from fovsim.cli.ros import NODES
from fovsim.envs.recognize import RecognizeEnv
from fovsim.envs.tasks.object_training import Training, train_in_rooms
from fovsim.experiments.episode import run_episode
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.simulation import Simulation
from fovsim_agents.recognize import Recognize

ONE_VIEW = {"extends": "objects", "rig": {"base": None, "pan": {"min_deg": -30, "max_deg": 30}}}
REDDISH = "own_parts:Reddish"


def written(scenario, folder):
    (folder / "room.yaml").write_text(json.dumps(scenario))
    return folder / "room.yaml"


def test_five_processes_name_the_objects(network, tmp_path, few):
    two_views = {**few, "rig": {"base": None, "pan": {"min_deg": -40, "max_deg": 110}}}
    model = tmp_path / "model.npz"
    train_in_rooms(Training(load_scenario(few), rooms=3))[0].save(model)
    options = written(two_views, tmp_path), "--recognizer", model, "--seed", 5
    nodes = {name: network.nodes(*options, "--node", name) for name in NODES}
    network.wait_for(nodes["visual_attention"], "Named")
    heard = network.client("read_names").result()

    with closing(Simulation(two_views)) as room:
        room.reset(5)
        truth = [(body.item.label, room.truth.centre(body)) for body in room.truth.bodies("object")]
    places = np.array([each["position"] for each in heard["detections"]])
    is_right = np.array(
        [
            (np.array(heard["labels"]) == label) & (np.linalg.norm(places - centre, axis=1) < 0.3)
            for label, centre in truth
        ]
    )
    assert len(truth) == 6 and is_right.any(axis=1).sum() >= 4 and (~is_right.any(axis=0)).sum() <= 1


def test_a_search_outlives_lost_goals_and_a_restart_of_the_other_four(network, tmp_path):
    room, namespace = written(ONE_VIEW, tmp_path), ("--ros-args", "-r", "__ns:=/robot")
    four = [f"--node={name}" for name in NODES if name != "visual_attention"]
    options = room, *four, "--recognizer", REDDISH, *namespace, "-r", "head/goal:=relayed"
    relay, first = network.client("lose_goals"), network.nodes(*options)
    attention = network.nodes("--node", "visual_attention", "--once", *namespace)
    network.wait_for(attention, "score")
    first.popen.kill()
    assert "Named" not in attention.output
    network.nodes(*options)
    network.wait_for(attention, "Named")
    heard = relay.result()
    assert heard["lost"] and len(heard["detections"]) > 2 and attention.finish() == 0


def test_one_process_does_and_records_what_the_env_does(network, tmp_path, monkeypatch, request):
    reader = pytest.importorskip("mcap_ros2.reader")
    pytest.importorskip("rosbags")
    options = "--recognizer", REDDISH, "--seed", 1, "--record", "run.mcap", "--once"
    nodes = network.nodes(written(ONE_VIEW, tmp_path), *options)
    assert nodes.finish() == 0, nodes.output
    *_, last = reader.read_ros2_messages(tmp_path / "run.mcap", topics=["/fovsim/detections"])
    recorded = [
        (each.results[0].hypothesis.class_id, each.bbox.center.position.y) for each in last.ros_msg.detections
    ]
    monkeypatch.syspath_prepend(request.path.parent)
    for head in (None, tmp_path / "run.mcap"):
        with RecognizeEnv(ONE_VIEW, head=head, recognizer=REDDISH) as env:
            result = run_episode(env, Recognize(), 1)
        assert recorded == [(each["label"], each["position"][1]) for each in result["detections"]] != []
        assert f"in {result['fixations']} fixations and {result['task_seconds']:.1f} s" in nodes.output


def test_the_nodes_name_what_the_env_does_with_a_fixed_camera_and_a_zoom(
    network, tmp_path, monkeypatch, request
):
    cameras = {"left": {"fixed": True}, "right": None, "zoom": {"widest_deg": 40, "narrowest_deg": 3}}
    room = {**ONE_VIEW, "rig": ONE_VIEW["rig"] | cameras}
    nodes = network.nodes(written(room, tmp_path), "--recognizer", REDDISH, "--seed", 1, "--once")
    assert nodes.finish() == 0, nodes.output
    monkeypatch.syspath_prepend(request.path.parent)
    with RecognizeEnv(room, recognizer=REDDISH) as env:
        result = run_episode(env, Recognize(), 1)
    assert result["detections"]
    assert f"Named {len(result['detections'])} objects, in {result['fixations']} fixations" in nodes.output


def test_a_saccade_resets_the_belief_and_late_results_are_dropped(network):
    network.nodes("--node", "temporal_reasoning", "--profile", "robust")
    steps = network.client("send_a_late_result").result()
    assert [name for name, step in steps.items() if step["dropped"]] == ["late"]
    # From equal odds, the square roots of 0.8 and 0.2 give two to one.
    assert steps["first"]["belief"]["cup"] == steps["saccade"]["belief"]["ball"] == pytest.approx(2 / 3)
    assert steps["jitter"]["belief"]["cup"] == steps["next"]["belief"]["ball"] > 0.75
    assert steps["repeat"] == steps["jitter"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_head_refuses_bad_goals_and_a_signal_closes_it_in_mid_move(network, number):
    head, client = (
        network.nodes("--node=camera_head", "--head=own_parts:StuckHead"),
        network.client("send_goals"),
    )
    network.wait_for(head, "moving")
    head.popen.send_signal(number)
    assert head.finish() == 0 and "closed" in head.output and "Traceback" not in head.output
    assert "ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST" in head.output
    *refused, obeyed = json.loads(client.output.partition("RESULT ")[2].splitlines()[0])
    for status, words in zip(refused, ("limits", "joint 'roll'", "camera 'rear'", "finite"), strict=True):
        assert words in status["refusal"]
    assert (obeyed["refusal"], obeyed["pan"], obeyed["tilt"]) == (None, 0, 0.2)


def test_bad_ros_arguments_are_refused(network):
    nodes = network.nodes("--node", "temporal_reasoning", "--ros-args", "--nonsense")
    assert nodes.finish() == 2 and "Check what follows --ros-args" in nodes.output
