"""Searches and the saliency command on both devices, with the GPU emulated."""

import json

import gymnasium as gym
import pytest

from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.gaze.attention.choice import make_attention
from fovsim.sim.models.shipped import ASSETS
from tests.gpu.conftest import emulator  # noqa: F401

pytestmark = pytest.mark.usefixtures("emulator")


def candidates(name, device):
    attention, seen = make_attention(name, "robust", device, 0), []
    propose = attention.propose

    def recorded(view):
        proposals = propose(view)
        seen.append([[*proposal.pixel, proposal.score] for proposal in proposals])
        return proposals

    attention.propose, agent = recorded, load_agent(name)
    with make_env(agent, attention=attention, max_steps=4) as env:
        return run_episode(env, agent, 11)["found"], seen


@pytest.mark.parametrize("name", ["kalman", "predictive"])
def test_a_search_has_the_same_candidates_before_and_after_it_learns(name):
    (found, expected), (found_on_gpu, proposed) = (candidates(name, device) for device in ("cpu", "cuda"))
    assert found == found_on_gpu > 0
    for ours, theirs in zip(proposed, expected, strict=True):
        assert ours == [pytest.approx(proposal, abs=1e-5) for proposal in theirs]


def test_the_saliency_command_finds_the_same_peak(fovsim_here):
    poster = ASSETS / "posters/landscape_1.jpg"
    runs = [fovsim_here("saliency", poster, "--device", d, "--out", d, "--json") for d in ("cpu", "cuda")]
    on_cpu, on_gpu = (json.loads(run.stdout) for run in runs)
    assert on_gpu["device"] == "cuda"
    assert on_gpu["images"][0]["peak"] == on_cpu["images"][0]["peak"]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_worker_says_to_spawn(capfd):
    with pytest.raises((EOFError, ConnectionError)):  # all that Gymnasium makes of a worker that cannot start
        gym.make_vec("fovsim/Gaze-v0", 1, "async", {"context": "fork"}, device="cuda", verifier=len)
    assert "vector_kwargs={'context': 'spawn'}" in capfd.readouterr().err
