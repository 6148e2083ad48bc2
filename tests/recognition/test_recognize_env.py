import math
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import fovsim
from fovsim.envs.observations import OBSERVERS
from fovsim.envs.recognize import RecognizeEnv
from fovsim.experiments.episode import run_episode
from fovsim.gaze.naming_codes import BeliefField, NamingAction
from fovsim.gaze.objects.events import Naming
from fovsim.gaze.objects.outline import Outline, sight, sighting_in
from fovsim.inputs.errors import InputError
from fovsim_agents.recognize import Recognize


class AlwaysDice:
    def predict_proba(self, images):
        assert images[0].dtype == np.uint8 and images[0].ndim == 3
        return [[0.98, 0.01, 0.01]]


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_passes(few, model_path):
    options = {"scenario": few, "recognizer": model_path, "observations": [*OBSERVERS, "belief", "mask"]}
    with gym.make("fovsim/Recognize-v0", **options) as env:
        check_env(env.unwrapped, skip_render_check=True)


def test_the_agent_names_objects_where_they_are(few, model_path):
    with RecognizeEnv(few, recognizer=model_path) as env:
        heard = []
        env.listeners.append(heard.append)
        result = run_episode(env, Recognize(), 5)
        truth = env.truth
        for body in env.referee.targets:
            places = [each["position"] for each in result["detections"] if each["label"] == body.item.label]
            if body.id in env.referee.found:
                assert np.linalg.norm(places - truth.centre(body), axis=1).min() < 0.5
    assert result["found"] >= 5 and result["targets"] == 6 and not result["truncated"]
    assert sum(isinstance(event, Naming) for event in heard) == result["fixations"] == len(result["answers"])
    assert {each["answer"] for each in result["answers"] if each["truth"] == "stranger"} == {"unknown"}
    assert (
        np.mean([each["answer"] == "unknown" for each in result["answers"] if each["truth"] == "background"])
        > 0.9
    )


def test_belief_grows_in_a_fixation_and_a_saccade_resets_it(few):
    with RecognizeEnv(few, recognizer=AlwaysDice) as env:
        before, _ = env.reset(seed=0)
        assert not before["action_mask"][[NamingAction.KEEP_LOOKING, NamingAction.ANSWER]].any()
        steps = [env.step(action) for action in (0, NamingAction.KEEP_LOOKING, 0, NamingAction.ANSWER)]
        first, second, afresh, closed = (step[0]["belief"] for step in steps)
        assert second[BeliefField.LEADING] > first[BeliefField.LEADING] == afresh[BeliefField.LEADING]
        assert second[BeliefField.NAMED] and not first[BeliefField.NAMED] and not closed.any()
        assert [step[4]["fixations"] for step in steps] == [1, 1, 2, 2]
        assert env.search.answers == ["unknown"]  # it answered before the belief had decided


def test_a_head_without_ground_truth_gives_the_same_answers(few):
    with RecognizeEnv(few, recognizer=AlwaysDice(), max_steps=12) as env:
        scored = run_episode(env, Recognize(), 0)
    with (
        fovsim.open_head(few, seed=0) as head,
        RecognizeEnv(few, head=head, recognizer=AlwaysDice(), max_steps=12) as env,
    ):
        blind = run_episode(env, Recognize(), 0)
    assert blind["detections"] == scored["detections"] != [] and blind["found"] is None
    assert {each["truth"] for each in blind["answers"]} == {None}
    assert scored["false_positives"] > 0


@pytest.mark.parametrize(("side", "camera"), [(0.08, "tele"), (0.5, "left")])
def test_apparent_size_picks_the_camera(side, camera):
    centre = np.array([2.0, 0.0, 1.3])
    edge = centre + side / 2 * np.array([[0, -1, -1], [0, -1, 1], [0, 1, 1], [0, 1, -1]])
    with fovsim.open_head("objects") as head:
        head.move_to(*head.rig.aim(centre)[:2])
        sighting = sight(head, Outline(centre, edge, side / 2, (0, 0)), "robust")
    assert sighting.camera == camera
    assert math.sqrt(sighting.mask.sum()) == pytest.approx(side / 2 * sighting.frame.camera.fx, rel=0.03)


def test_a_blank_telephoto_picture_gets_no_mask():
    centre = np.array([0.3, 0.0, 2.8])
    with fovsim.open_head("objects") as head:
        frame = head.grab("tele")
    blank = replace(frame, image=np.full_like(frame.image, (30, 50, 120)))
    outline = Outline(centre, np.empty((0, 3)), 0, (0, 0))
    assert not sighting_in(blank, outline, "robust", "tele", True).mask.any()
    blank.image[:200] = 200
    assert sighting_in(blank, outline, "robust", "tele", True).mask.any()


class TooFewColumns:
    classes_ = ("a", "b", "c")

    def predict_proba(self, images):
        return [[0.5, 0.5]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recognizer": "missing.npz"}, "no such file"),
        ({"recognizer": "no_such_module:model"}, "Cannot load the recognizer"),
        ({"recognizer": object()}, "needs predict_proba"),
        ({"recognizer": TooFewColumns()}, r"shape \(1, 3\)"),
        ({"scenario": "exit_signs"}, "nothing to recognise"),
        ({"verifier": "sift"}, "for finding posters"),
        ({"training_rooms": 1}, "2 to 150 rooms"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message), RecognizeEnv(**options) as env:
        env.reset(seed=0)
        env.step(0)
