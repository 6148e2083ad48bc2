import gymnasium as gym
import numpy as np
import pytest

import fovsim
from fovsim.envs.wrappers import WithGroundTruth
from fovsim.gaze.codes import Action, CandidateColumn, GridAction, Mode, RecognitionField, TruthColumn
from fovsim.inputs.errors import InputError
from fovsim.sim.models.shipped import ASSETS


def test_a_masked_action_is_a_penalised_no_op():
    with gym.make("fovsim/Search-v0") as env:
        before, info = env.reset(seed=0)
        assert not before["action_mask"][Action.AGAIN]
        after, reward, terminated, _, later = env.step(Action.AGAIN)
    assert reward == -0.05 and not terminated and later["task_seconds"] == info["task_seconds"]
    assert np.array_equal(before["candidates"], after["candidates"])


def test_an_episode_ends_on_stop_or_on_its_budget():
    with gym.make("fovsim/Search-v0", max_steps=2) as env:
        env.reset(seed=0)
        assert env.step(Action.STOP)[1:4] == (0, True, False)
        env.reset(seed=0)
        assert [env.step(0)[2:4] for _ in range(2)] == [(False, False), (False, True)]


def test_a_gaze_action_is_a_saccade_in_halves_of_the_wide_field():
    with gym.make("fovsim/Gaze-v0", resolution=(64, 48)) as env:
        env.reset(seed=0)
        observation, _, _, _, info = env.step(np.float32([1, -0.5, Mode.SACCADE.code]))
    assert observation["pose"] * 180 == pytest.approx((42.5, -17.25, 0), abs=0.05)
    assert observation["tele"].shape == (48, 64, 3) and info["fixations"] == 0


def test_a_borrowed_head_gives_the_same_search_without_ground_truth():
    with fovsim.open_head(seed=3) as head:
        borrowed = gym.make("fovsim/Search-v0", head=head, target=ASSETS / "signs/exit.png")
        simulated = gym.make("fovsim/Search-v0")
        (ours, info), (theirs, _) = borrowed.reset(seed=3), simulated.reset(seed=3)
        assert "found" not in info
        for _ in range(3):
            assert all(np.array_equal(ours[key], theirs[key]) for key in ours)
            ours, theirs = borrowed.step(0)[0], simulated.step(0)[0]


@pytest.mark.filterwarnings("ignore:.*render_mode='ansi'")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observations": ["salency"]}, "Did you mean 'saliency'"),
        ({"attention": "kalmann"}, "Did you mean 'kalman'"),
        ({"verifier": "no_such_module:verify"}, "module:name"),
        ({"reward": {"finds": 2}}, "Did you mean 'find'"),
        ({"max_steps": "10"}, "at least 1"),
        ({"renderer": "opengl"}, "bullet, raster"),
        ({"render_mode": "ansi"}, "human, rgb_array"),
        ({"resolution": {"lft": (64, 48)}}, "Did you mean 'left'"),
        ({"resolution": {"left": (64, 0)}}, "each 4 to"),
        ({"scenario": {"randomise": {"backlash_deg": -1}}}, "randomise.backlash_deg"),
        ({"scenario": {}}, "nothing to search for"),
    ],
)
def test_bad_arguments_fail_at_once_and_name_the_choices(options, message):
    with pytest.raises(InputError, match=message):
        gym.make("fovsim/Search-v0", **options)


def fixate_first_target(env, observation):
    """A teacher: it steers by the wrapper's table alone, and re-aims until the verifier is content."""
    half_field = np.array(env.unwrapped.search.head.rig.camera("left").fov) / 2
    offset = observation["truth"][0, [TruthColumn.PAN, TruthColumn.TILT]] + (-0.006, -0.004)  # parallax
    results = []
    while not results or results[-1][0]["recognition"][RecognitionField.REAIM]:
        results.append(env.step(np.float32([*offset * np.pi / half_field, Mode.FIXATE.code])))
        offset = results[-1][0]["recognition"][[RecognitionField.REAIM_PAN, RecognitionField.REAIM_TILT]]
    return results


def test_a_target_pays_once_and_the_terms_add_up():
    with WithGroundTruth(gym.make("fovsim/Gaze-v0", resolution=(8, 6), reward={"find": 3})) as env:
        observation, _ = env.reset(seed=0)
        assert (
            observation["truth"][:, TruthColumn.PRESENT].sum() == 4 and observation in env.observation_space
        )
        observation, reward, _, _, info = fixate_first_target(env, observation)[-1]
        terms = info["reward_terms"]
        assert (terms["find"], terms["fixation"]) == (3, -0.02) and terms["second"] < 0
        assert reward == sum(terms.values())
        assert observation["truth"][:4, TruthColumn.FOUND].tolist() == [1, 0, 0, 0]
        assert all(reward < 0 for _, reward, *_ in fixate_first_target(env, observation))


def test_a_false_report_is_penalised():
    with gym.make("fovsim/Gaze-v0", verifier=lambda image: True) as env:
        env.reset(seed=0)
        info = env.step(np.float32([0, -1, Mode.FIXATE.code]))[4]  # the floor
    assert info["reward_terms"]["false_report"] == -1 and info["found"] == 0


def test_ground_truth_needs_the_wrapper_and_a_simulated_room():
    with pytest.raises(InputError, match="Unknown observation 'truth'"):
        gym.make("fovsim/Search-v0", observations=["truth"])
    with fovsim.open_head() as head, pytest.raises(InputError, match="no ground truth"):
        WithGroundTruth(gym.make("fovsim/Search-v0", head=head, target=ASSETS / "signs/exit.png"))


def test_a_grid_action_fixates_that_cell_and_marks_it_visited():
    with gym.make("fovsim/Gaze-v0", grid=(128, 96), observations=["visited", "recognition"]) as env:
        assert not env.reset(seed=0)[0]["visited"].any()
        bare = env.unwrapped
        assert not bare.action_masks()[GridAction.AGAIN]
        head, truth = bare.search.head, bare.truth
        left = head.rig.camera("left").resized(128, 96)
        column, row = np.rint(left.project(truth.centre(truth.bodies("target")[0]), head.pose())).astype(int)
        observation, _, _, _, info = env.step(row * 128 + column)
        assert info["found"] == 1
        assert np.argwhere(observation["visited"][..., 0]).mean(0) == pytest.approx((47, 63.5), abs=1.5)
        assert env.step(bare.choices + GridAction.STOP)[2]


def test_likeness_tells_the_target_from_most_candidates():
    with WithGroundTruth(gym.make("fovsim/Search-v0", attention="bottom-up")) as env:
        observation, _ = env.reset(seed=0)
    table = observation["candidates"][observation["candidates"][:, CandidateColumn.PRESENT] > 0]
    wanted = observation["truth"][0, [TruthColumn.PAN, TruthColumn.TILT]]
    misses = np.linalg.norm(table[:, [CandidateColumn.PAN, CandidateColumn.TILT]] - wanted, axis=1)
    likeness = table[:, CandidateColumn.LIKENESS]
    assert misses.min() < 0.01 and likeness[misses.argmin()] > 0.5 > np.median(likeness)
