"""Each kind of miss is brought about on purpose."""

from dataclasses import replace

import numpy as np
import pytest

from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.experiments.trials.diagnostics import EpisodeDiagnostics
from fovsim.gaze.attention.base import MapAttention
from fovsim.gaze.codes import Action


def green(image):
    return (image[::4, ::4, 1].astype(int) - image[::4, ::4, ::2].max(2) - 20).clip(0)


class Squinting(MapAttention):
    def propose(self, view):
        return [replace(each, pixel=(each.pixel[0], each.pixel[1] + 15)) for each in super().propose(view)]


def only_turn(observation):
    return Action.TURN if observation["action_mask"][Action.TURN] else Action.STOP


def follow(attention=green, verifier=lambda image: True, act=None, watched=True):
    agent = load_agent("bottom-up")
    agent.act = act or agent.act
    room = {"extends": "room.yaml", "objects": []}
    with make_env(agent, scenario=room, attention=attention, verifier=verifier) as env:
        if not watched:
            return run_episode(env, agent, 0)
        with EpisodeDiagnostics(env, agent) as diagnostics:
            return run_episode(env, diagnostics, 0), diagnostics.findings()


@pytest.mark.parametrize(
    ("options", "outcomes"),
    [
        ({"act": lambda observation: Action.STOP}, ["never fixated"] + ["never seen"] * 3),
        ({"attention": lambda image: np.zeros((4, 4))}, ["never proposed"] * 4),
        ({"act": only_turn}, ["never fixated"] * 4),
        ({"attention": Squinting(green)}, ["badly aimed"] * 4),
        ({"verifier": lambda image: False}, ["rejected"] * 4),
    ],
)
def test_a_miss_is_put_down_to_its_cause(project, options, outcomes):
    assert [target["outcome"] for target in follow(**options)[1]["targets"]] == outcomes


def test_finds_are_dated_and_watching_changes_nothing(project):
    result, findings = follow()
    assert result == follow(watched=False) and result["found"] == 4
    for target in findings["targets"]:
        fixation = findings["fixations"][target["found_at_fixation"] - 1]
        assert fixation["reported"] and fixation["kind"] == "target"
        assert abs(fixation["azimuth_deg"] - target["azimuth_deg"]) < 3


def test_each_report_gets_the_referees_verdict(project):
    result, findings = follow(attention=lambda image: np.eye(12)[::-1] * np.arange(12) % 2)
    assert [verdict for _, verdict in findings["reports"]].count("false") == result["false_positives"] > 0
