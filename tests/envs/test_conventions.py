"""Gymnasium's conventions, over everything that is registered."""

import copy
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from sklearn.dummy import DummyClassifier

from fovsim.sim.scenario.loading import built_in_scenarios, load_scenario

IDS = [name for name in gym.registry if name.startswith("fovsim/")]
STOPPABLE = [name for name in IDS if "Track" not in name]
# Few bodies make for quick resets, where the room is beside the point.
BARE = {"room": {"furniture": 1, "clutter": 0, "fixtures": 0}, "distractors": {"count": 4}}
SMALL_EYES = {"rig": {name: {"resolution": (320, 240)} for name in ("left", "right")}}


def make(env_id, **options):
    return gym.make(env_id, **{**quick(env_id), **options})


def quick(env_id):
    """Recognize-v0 would otherwise train a model first."""
    if "Recognize" in env_id:
        room = {**BARE, **SMALL_EYES, "extends": "objects", "exhibits": {"count": 2, "stranger_count": 0}}
        return {"scenario": room, "recognizer": DummyClassifier().fit([0, 0], ["mug", "background"])}
    if is_steered(env_id):
        return {"scenario": {"extends": "find_rooms", "signage": {"count": 2}, **BARE, **SMALL_EYES}}
    return {"scenario": {"extends": "exit_signs", **BARE, **SMALL_EYES}}


def is_steered(env_id):
    return "Find" in env_id or "Track" in env_id


def looking(env):
    space = env.action_space
    return 0 if isinstance(space, gym.spaces.Discrete) else np.float32([0.2, 0.1, -0.25][: space.shape[0]])


def stopping(space):
    return space.n - 1 if isinstance(space, gym.spaces.Discrete) else np.ones(3, np.float32)


def play(env, seed, watch=lambda: None):
    results = [env.reset(seed=seed)]
    for _ in range(2):
        watch()
        results.append(env.step(looking(env)))
    return results


def suits(env_id, scenario):
    if is_steered(env_id) or load_scenario(scenario).signage:
        return scenario.split("_")[0] in env_id.lower()
    return ("Recognize" in env_id) == (load_scenario(scenario).target is None)


@pytest.mark.parametrize(
    ("env_id", "scenario"), [(id_, name) for id_ in IDS for name in built_in_scenarios() if suits(id_, name)]
)
def test_every_env_in_every_scenario_is_seeded_silent_and_within_its_spaces(env_id, scenario, capfd):
    with make(env_id, scenario=scenario, max_steps=2) as env:
        first = play(env, 0)
        assert not data_equivalence(first[0][0], env.reset()[0])
        assert data_equivalence(first, play(env, 0), exact=True)
        assert all(result[0] in env.observation_space for result in first)
        assert [result[2:4] for result in first[1:]] == [(False, False), (False, True)]
        if env_id in STOPPABLE:
            env.reset()
            _, reward, terminated, truncated, _ = env.step(stopping(env.action_space))
            assert reward <= 0 and terminated and not truncated
    assert capfd.readouterr() == ("", "")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("env_id", IDS)
def test_gymnasiums_checker_passes_in_silence_with_every_observation_and_render_mode(
    env_id, capfd, monkeypatch
):
    monkeypatch.setenv("MPLBACKEND", "agg")
    with make(env_id) as env:
        observers = env.unwrapped.observers
    with make(env_id, observations=list(observers)) as env:
        check_env(env.unwrapped)
        assert all(f'"{name}"' in env.unwrapped.__doc__ for name in observers)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("env_id", IDS)
def test_copies_live_side_by_side_and_watching_changes_nothing(env_id):
    with make(env_id, render_mode="rgb_array") as env:
        frames = []
        watched = play(env, 1, lambda: frames.append(env.render()))
        twins = [pickle.loads(pickle.dumps(env)), copy.deepcopy(env)]
        twins[1].reset(seed=2)
        assert data_equivalence(watched, play(twins[0], 1), exact=True)
        assert twins[0].spec.id == env_id
        for twin in twins:
            twin.close()
        assert data_equivalence(watched, play(env, 1), exact=True)
    assert frames[1].shape == (272, 960, 3) and frames[1].dtype == np.uint8
    assert all(panel.std() > 2 for panel in np.split(frames[1][:240], 3, axis=1))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("autoreset", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("env_id", STOPPABLE)
def test_sync_and_async_vectors_agree(env_id, autoreset):
    runs = []
    for mode in ("sync", "async"):
        envs = gym.make_vec(env_id, 2, mode, {"autoreset_mode": autoreset}, **quick(env_id))
        stop = np.array([stopping(envs.single_action_space)] * 2)
        runs.append([envs.reset(seed=0)[0], envs.step(stop)[:4], envs.step(stop)[:4]])
        assert np.shape(envs.call("action_masks"))[0] == 2
        envs.close()
    assert data_equivalence(*runs, exact=True)
    assert runs[0][1][2].all() and runs[0][2][2].all() == (autoreset == AutoresetMode.SAME_STEP)


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")
def test_workers_fork_after_opencv_has_started_threads():
    script = """
import cv2, gymnasium as gym, numpy as np, fovsim
cv2.setNumThreads(4)
cv2.GaussianBlur(np.zeros((2000, 2000, 3), np.uint8), (9, 9), 2)
envs = gym.make_vec("fovsim/Search-v0", 1, "async", {"context": "fork"})
envs.reset(seed=0)
envs.step([0])
envs.close()
assert cv2.getNumThreads() == 4
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=200)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_record_video_writes_the_dashboard(tmp_path):
    moviepy = pytest.importorskip("moviepy", reason="RecordVideo needs moviepy")
    with gym.wrappers.RecordVideo(make(IDS[0], render_mode="rgb_array"), tmp_path / "videos") as env:
        play(env, 0)
    with moviepy.VideoFileClip(next(tmp_path.glob("videos/*.mp4"))) as clip:
        assert tuple(clip.size) == (960, 272) and clip.duration == 0.75
