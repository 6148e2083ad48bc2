"""Whole searches, scored by ground truth."""

import numpy as np
import pytest

from fovsim.envs.tasks.referees import ShareReferee
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode, table_i_seconds
from fovsim.gaze.codes import Action
from fovsim.gaze.events import Detection, Fixation, Proposal
from fovsim.sim.simulation import Simulation
from fovsim.vision import IttiKoch
from fovsim.vision.match import Match


def search(agent_name, seed, **options):
    agent, events = load_agent(agent_name), []
    with make_env(agent, **options) as env:
        env.listeners.append(events.append)
        result = run_episode(env, agent, seed)
        centres = [env.truth.centre(target) for target in env.referee.targets]
    return result, [event for event in events if isinstance(event, Fixation)], np.array(centres)


class Oracle:
    """Proposes the true place of every poster of some kinds, off by a given number of pixels."""

    def __init__(self, *kinds, error=0):
        self.kinds, self.error, self.taught = kinds, error, []

    def propose(self, view):
        centres = [self.truth.centre(body) for body in self.truth.bodies(*self.kinds)]
        pixels = view.left.camera.project(centres, view.left.pose)
        return [Proposal((x + self.error, y), 1.0) for x, y in pixels if 30 < x < 610 and 0 < y < 480]

    def learn(self, fixation):
        self.taught.append(fixation)


def search_with(oracle, seed=0, **options):
    agent = load_agent("kalman")
    with make_env(agent, attention=oracle, **options) as env:
        oracle.truth = env.truth
        return run_episode(env, agent, seed)


@pytest.mark.parametrize("scenario", ["exit_signs", "fire_signs", "hazard_signs", "look_alikes"])
def test_kalman_finds_the_targets_and_says_where(scenario):
    result, _, centres = search("kalman", 11, scenario=scenario)
    assert (result["found"], result["false_positives"], len(result["detections"])) == (4, 0, 4)
    for detection in result["detections"]:
        assert np.linalg.norm(centres - detection["position"], axis=1).min() < 0.2


def test_a_seed_repeats_bit_for_bit_whether_or_not_anyone_listens():
    first, fixations, _ = search("kalman", 4)
    agent = load_agent("kalman")
    with make_env(agent) as env:
        run_episode(env, agent, 9)
        assert run_episode(env, agent, 4) == first
        assert np.array_equal(
            env.search.detections[-1].frame.image, [f for f in fixations if f.detection][-1].frame.image
        )


def test_the_strategies_agree_until_the_first_find_and_learning_saves_fixations():
    runs = [search(name, 2)[1] for name in ("bottom-up", "kalman")]
    first_find = next(index for index, fixation in enumerate(runs[0]) if fixation.detection)
    runs.insert(1, search("top-down", 2, max_steps=first_find + 5)[1])  # with room for four turns
    openings = [[fixation.frame.pose for fixation in run[: first_find + 1]] for run in runs]
    assert openings[0] == openings[1] == openings[2]
    assert len(runs[2]) < len(runs[0])


def test_look_alikes_are_examined_and_rejected():
    oracle = Oracle("target", "look_alike")
    result = search_with(oracle, scenario="look_alikes")
    assert (result["found"], result["false_positives"]) == (4, 0)
    assert sum(fixation.match.found and not fixation.match.identical for fixation in oracle.taught) >= 6


def test_a_sign_seen_in_part_costs_a_second_fixation():
    result = search_with(Oracle("target", error=12))
    assert (result["found"], result["fixations"], len(result["detections"])) == (4, 8, 4)


def test_a_sign_larger_than_the_telephotos_field_is_checked_in_pieces():
    scenario = {"extends": "look_alikes", "target": {"size": 0.42, "count": 2}, "distractors": {"count": 5}}
    result = search_with(Oracle("target", "look_alike"), scenario=scenario)
    assert (result["found"], result["false_positives"], len(result["detections"])) == (2, 0, 2)


def test_the_paper_gives_up_after_exactly_ten_attempts():
    result = search_with(Oracle("target"), profile="paper", verifier=lambda image: Match(doubtful=True))
    assert (result["fixations"], result["attempts"], result["found"]) == (4, 40, 0)


@pytest.mark.parametrize("profile", ["paper", "robust"])
def test_a_verifier_that_says_no_is_believed(profile):
    result = search_with(Oracle("target"), profile=profile, verifier=lambda image: False)
    assert (result["fixations"], result["attempts"], result["found"]) == (4, 4, 0)


def test_exhaustive_tiles_the_band_with_504_fixations():
    scenario = {"extends": "exit_signs", "rig": {"tele": {"resolution": (64, 48)}}}
    _, fixations, centres = search(
        "exhaustive", 0, scenario=scenario, profile="paper", verifier=lambda _: False
    )
    assert len(fixations) == 504
    for centre in centres:
        pixels = np.array(
            [fixation.frame.camera.project(centre, fixation.frame.pose) for fixation in fixations]
        )
        assert (np.abs(pixels - (31.5, 23.5)) <= (32.5, 24.5)).all(1).any()


def test_a_users_function_and_verifier_plug_in():
    result = search("kalman", 0, attention=IttiKoch(), verifier=lambda image: True, max_steps=5)[0]
    assert (
        result["truncated"] and result["found"] + result["false_positives"] == len(result["detections"]) > 0
    )


def test_fixating_a_found_target_again_reports_nothing():
    oracle = Oracle("target")
    with make_env(load_agent("kalman"), attention=oracle) as env:
        oracle.truth = env.truth
        env.reset(seed=0)
        assert env.step(0)[1] > 0.9
        _, reward, _, _, info = env.step(Action.AGAIN)
    assert reward < 0 and (info["detections"], info["found"], info["fixations"]) == (1, 1, 2)


@pytest.mark.parametrize(("size", "shift", "is_true"), [(0.2, 0.4, True), (0.2, 0.6, False), (0.8, 0, True)])
def test_the_referee_wants_half_the_target_or_half_the_frame(size, shift, is_true):
    simulation = Simulation({"extends": "exit_signs", "target": {"size": size, "count": 1}})
    head = simulation.reset(0)
    referee = ShareReferee(simulation.truth, simulation.truth.bodies("target"))
    centre = simulation.truth.centre(referee.targets[0])
    pose = head.rig.aim(centre)
    head.move_to(pose.pan + shift * np.radians(5), pose.tilt)  # at 0.5 the frame's edge halves the sign
    for _ in range(2):
        referee.judge(Detection(0, centre, 1, head.grab("tele")))
    assert (len(referee.found), referee.false_positives) == ((1, 0) if is_true else (0, 2))


def test_table_i():
    assert table_i_seconds(4, 9, 9 * 6) == pytest.approx(36.947)


@pytest.mark.parametrize(("scenario", "most_fixations"), [("exit_signs", 5), ("look_alikes", 11)])
def test_predictive_spends_about_one_fixation_on_each_sign(scenario, most_fixations):
    result = search("predictive", 11, scenario=scenario)[0]
    assert (result["found"], result["false_positives"]) == (4, 0)
    assert result["fixations"] <= most_fixations and result["task_seconds"] < 20


def test_predictive_turns_the_base_only_for_what_panning_cannot_reach():
    _, fixations, _ = search("predictive", 0)
    yaws = np.abs([fixation.frame.yaw for fixation in fixations])
    assert yaws[0] == 0 and 0 < yaws.max() < np.radians(25)


@pytest.mark.parametrize("count", [0, 8])
def test_predictive_needs_neither_the_number_nor_the_size_of_the_targets(count):
    target = {"count": count, "size": 0.16, "placement": "anywhere"}
    result = search("predictive", 5, scenario={"extends": "fire_signs", "target": target})[0]
    assert result["found"] == count and result["fixations"] <= count + 1
