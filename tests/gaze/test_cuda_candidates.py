"""A search and the saliency command give the same results on both devices, with the GPU emulated."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SEARCH = """
import json, sys
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.gaze.attention_choice import make_attention

def candidates(name, device):
    attention, seen = make_attention(name, "robust", device, 0), []
    propose = attention.propose

    def recorded(view):
        proposals = propose(view)
        seen.append([[*proposal.pixel, proposal.score] for proposal in proposals])
        return proposals

    attention.propose, agent = recorded, load_agent(name)
    with make_env(agent, attention=attention, max_steps=4) as env:
        found = run_episode(env, agent, 11)["found"]
    return found, seen

json.dump({name: [candidates(name, d) for d in ("cpu", "cuda")] for name in sys.argv[1:]}, sys.stdout)
"""


@pytest.fixture(autouse=True)
def emulated_gpu(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests/gpu/emulator"), prepend=os.pathsep)


def test_a_search_has_the_same_candidates_before_and_after_it_learns():
    command = [sys.executable, "-c", SEARCH, "kalman", "predictive"]
    searches = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    for (found, expected), (found_on_gpu, proposed) in searches.values():
        assert found == found_on_gpu > 0
        for ours, theirs in zip(proposed, expected, strict=True):
            assert ours == [pytest.approx(proposal, abs=1e-5) for proposal in theirs]


def test_the_saliency_command_finds_the_same_peak(fovsim_command):
    poster = ROOT / "assets/posters/landscape_1.jpg"
    runs = [fovsim_command("saliency", poster, "--device", d, "--out", d, "--json") for d in ("cpu", "cuda")]
    on_cpu, on_gpu = (json.loads(run.stdout) for run in runs)
    assert on_gpu["device"] == "cuda"
    assert on_gpu["images"][0]["peak"] == on_cpu["images"][0]["peak"]
