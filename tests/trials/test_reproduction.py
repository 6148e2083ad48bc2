import json
from collections import Counter

import numpy as np
import pytest

from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.inputs.errors import InputError
from fovsim.reproduction import eye_fixations, sampling
from fovsim.reproduction.findings import Setup
from fovsim.reproduction.run import PARTS, reproduce
from fovsim.reproduction.tasks import PerfectVerifier, Thrifty, ThriftyScan
from fovsim.vision import STC
from fovsim.vision.match import Match
from fovsim.vision.stc import cpu


def search(task, **options):
    agent, room = load_agent("kalman"), {"extends": "room.yaml", "objects": [], "room": {"doors": 2}}
    with make_env(agent, scenario=room, profile="paper", task=task, **options) as env:
        return run_episode(env, agent, 0)


def test_the_shortcuts_give_the_same_episode_from_fewer_frames(project):
    frames = Counter()

    def is_sign(image):
        frames[task] += 1
        is_green = bool((image[..., 1] > image[..., 0] + 20.0).mean() > 0.3)
        return Match(found=is_green, confirmed=is_green, doubtful=not is_green, score=float(is_green))

    results = []
    for task in ("posters", Thrifty, ThriftyScan):
        results.append(search(task, verifier=is_sign))
    assert results[0] == results[1] == results[2] and results[0]["found"] > 0
    assert results[0]["attempts"] == frames["posters"] > frames[Thrifty] > frames[ThriftyScan]
    perfect = search(PerfectVerifier)
    assert (perfect["found"], perfect["false_positives"]) == (results[0]["found"], 0)


def test_stc_without_its_cut_off_matches_plain_numpy(monkeypatch):
    def every_pair(templates, positions, gains, offset):
        light, a, b = np.linalg.norm(templates[:, None] - templates, axis=3).T
        weights = 1 - np.linalg.norm(positions[:, None] - positions, axis=2)
        return (light * (a + b) * weights * np.outer(gains, gains)).sum(1), weights.sum(1)

    image = np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8)
    uncut, cut = eye_fixations.without_cut_off(image), STC(profile="paper")(image)
    monkeypatch.setattr(cpu, "collate", every_pair)
    assert uncut == pytest.approx(STC(profile="paper")(image), abs=1e-3)
    assert np.abs(uncut - cut).max() > 0.01


def test_a_part_is_measured_once_drawn_and_kept_from_another_size(tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "COUNTS", (25, 100))
    result = reproduce(Setup(tmp_path, runs=1), ["stability"])
    few, many = (point[1][0] for point in result["sections"]["stability"]["numbers"]["curves"]["paper"])
    assert few > many > 0
    page = (tmp_path / "reproduction.md").read_text()
    assert "| Peak deviation at 100 templates | 4% |" in page and "`masks` needs --data" in page
    assert (tmp_path / "stability.png").stat().st_size > 5000 and json.dumps(result, allow_nan=False)

    monkeypatch.setitem(PARTS, "stability", None)
    assert reproduce(Setup(tmp_path, runs=1), ["stability"]) == result
    for runs, parts, message in [
        (2, ["stability"], "another size"),
        (1, ["masks"], "--data"),
        (1, ["rates"], "'rate'"),
    ]:
        with pytest.raises(InputError, match=message):
            reproduce(Setup(tmp_path, runs), parts)
