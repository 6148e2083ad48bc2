"""The native vector envs, against the single ones."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import fovsim  # noqa: F401
from benchmarks.steered_oracles import FindOracle, TrackOracle
from fovsim.envs.vector.buffers import Recycler
from fovsim.inputs.errors import InputError
from fovsim.sim.signage.designs import Design

FIND, CELLS = "fovsim/Find-v0", 56 * 42
FAULTS = {
    "mounting_error_deg": 0.3,
    "focal_error": 0.02,
    "latency_seconds": [0, 0.1],
    "backlash_deg": [0, 0.3],
}
SPARSE = {"room": {"furniture": 2, "clutter": 2, "fixtures": 0}, "distractors": {"count": 4}}
QUICK = {"scenario": {"extends": "find_rooms", **SPARSE}, "resolution": (40, 30), "rooms": 2}


def lockstep(env_id, choose, steps, **options):
    """Each step of the batch's one env, beside the single env's."""
    batch = gym.make_vec(env_id, 1, **options)
    with batch.make_single() as env:
        pairs = [(batch.reset(seed=5), env.reset(seed=5))]
        env.action_space.seed(0)
        for _ in range(steps):
            action = choose(env)
            pairs.append((batch.step(np.array([action])), env.step(action)))
            if any(pairs[-1][1][2:4]):
                break
    batch.close()
    return pairs


def never_stopping(env):
    return env.action_space.sample() * (1, 0.5, 0.7) - (0, 0, 0.25)


@pytest.mark.parametrize(
    ("env_id", "scenario", "choose", "options"),
    [
        (FIND, "find_rooms", lambda env: env.action_space.sample() // 56 * 56, {"looks": 9}),
        ("fovsim/Track-v0", "track_rooms", lambda env: TrackOracle(env).act(None), {}),
        (
            "fovsim/Gaze-v0",
            "randomised_rooms",
            never_stopping,
            {"observations": ("right", "tele", "pose", "optics")},
        ),
        ("fovsim/Gaze-v0", "exit_signs", lambda env: env.action_space.sample(), {"grid": (4, 4)}),
    ],
)
def test_a_batched_head_moves_times_and_sees_as_a_single_one(env_id, scenario, choose, options):
    differences = {}
    scenario = {"extends": scenario, **SPARSE, "randomise": FAULTS}
    for batched, single in lockstep(env_id, choose, 9, scenario=scenario, **options):
        assert batched[-1]["task_seconds"][0] == pytest.approx(single[-1]["task_seconds"])
        assert {name for name in batched[-1] if name[0] != "_"} == set(single[-1])
        for name, values in single[0].items():
            differences.setdefault(name, []).append(np.abs(batched[0][name][0] - values.astype(float)).mean())
    limits = {"left": 3.5, "right": 3.5, "tele": 3, "target": 1, "recognition": 0.1, "progress": 0.02}
    assert all(np.mean(each) < limits.get(name, 1e-5) for name, each in differences.items()), differences


def test_the_modelled_verifier_confirms_the_target_and_pays_as_the_real_one():
    batched, single = lockstep(FIND, lambda env: FindOracle(env).act(None), 9)[-1]
    assert single[4]["is_success"] and batched[4]["is_success"][0] and batched[2][0]
    assert batched[1][0] == pytest.approx(single[1])


def run(steps=14, **options):
    envs = gym.make_vec(FIND, 32, **{**QUICK, **options})
    results = [envs.reset(seed=0)]
    envs.action_space.seed(0)
    results += [envs.step(envs.action_space.sample()) for _ in range(steps)]
    assert all(result[0] in envs.observation_space for result in results)
    seeds = {room.seed for room in envs.simulation.pool.rooms.values()}
    envs.close()
    return results, seeds


def test_a_seed_fixes_everything_on_any_number_of_threads_while_rooms_are_renewed():
    (one, seeds), (three, _) = (run(threads=threads, renew_every=150) for threads in (1, 3))
    assert data_equivalence(one, three, exact=True)
    assert len(seeds - {0, 1}) == 2
    assert len({result[0]["left"].tobytes() for result in one}) == len(one)  # none was drawn over
    assert len({target.tobytes() for target in one[0][0]["target"]}) > 10


def test_the_next_step_resets_and_random_episodes_last():
    results = run(steps=40)[0][1:]
    ended = np.array([result[2] | result[3] for result in results])
    assert 9 < (ended.argmax(0) + 1).mean() < 15
    for before, (observation, reward, terminated, _, info) in zip(ended, results[1:], strict=False):
        assert not (reward[before].any() or terminated[before].any() or info["fixations"][before].any())
        assert (observation["progress"][before] == (1, 1, 0)).all() and not observation["tele"][before].any()


def test_the_same_step_resets_and_keeps_the_last_observation():
    *_, (observation, reward, terminated, _, info) = run(steps=1, looks=1, autoreset_mode="SameStep")[0]
    assert 0 < terminated.sum() < 32 and (info["_final_obs"] == terminated).all()
    assert all(last["tele"].any() for last in info["final_obs"][terminated]) and not observation["tele"].any()
    assert (info["final_info"]["fixations"][terminated] == 1).all() and not info["fixations"].any()
    assert (reward[terminated] != 0).all()


def test_without_autoreset_the_caller_resets_and_may_choose_the_target():
    envs = gym.make_vec(FIND, 3, autoreset_mode="Disabled", **QUICK)
    with pytest.raises(gym.error.ResetNeeded):
        envs.step(np.zeros(3, int))
    targets = envs.reset(seed=0, options={"target": 77})[0]["target"]
    assert np.allclose(targets.mean((1, 2)), Design.numbered(77).picture().mean((0, 1)), atol=1)
    terminated = envs.step(np.array([0, 2 * CELLS, 0]))[2]
    with pytest.raises(gym.error.ResetNeeded):
        envs.step(np.zeros(3, int))
    observation, info = envs.reset(options={"reset_mask": terminated})
    assert info["fixations"].tolist() == [1, 0, 1] and (observation["target"] == targets).all()
    for actions in ([0, 0], [0, 0, 2 * CELLS + 1], [0.5, 0, 0]):
        with pytest.raises(InputError, match="3 whole numbers"):
            envs.step(actions)
    envs.close()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"head": "emulated"}, "does not take 'head'.*'sync'"),
        ({"observations": ["depth"]}, "cannot observe 'depth'.*'sync'"),
        ({"scenario": {"extends": "find_rooms", "camera": {}}}, "has 'camera'.*'sync'"),
        ({"scenario": ["find_rooms", {"extends": "find_rooms", "rig": {"height": 1}}]}, "another rig"),
        ({"threads": 0}, "threads must be"),
        ({"room": 3}, "env option"),
    ],
)
def test_what_the_batch_cannot_do_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        gym.make_vec(FIND, 2, **options)


def test_memory_is_used_again_only_when_no_view_of_it_is_left():
    recycler = Recycler((4, 5), np.dtype(np.uint8))
    first = recycler.empty()
    address, row = first.ctypes.data, first[2:][0]
    del first
    assert (second := recycler.empty()).ctypes.data != address
    del row
    assert recycler.empty().ctypes.data == address != second.ctypes.data
