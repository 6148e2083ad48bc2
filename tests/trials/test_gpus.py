"""Workers and GPUs, with the stand-in for CuPy pretending that there are two."""

from pathlib import Path

import pytest

from fovsim.experiments.trials import run_trials
from fovsim.inputs.errors import InputError

SPY = """\
import os
from pathlib import Path

import cupy

def look(image):
    Path(f"gpu-{cupy.cuda.runtime.getDevice()}-{os.getpid()}").touch()
    return image[::16, ::16, 0]

def never(image):
    return False
"""
ROOM = """\
extends: exit_signs
room: {furniture: 0, tables: 0, clutter: 0, fixtures: 0}
distractors: {count: 0}
"""


@pytest.fixture
def trials(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "gpu" / "emulator")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spy.py").write_text(SPY)
    (tmp_path / "room.yaml").write_text(ROOM)

    def run(visible, jobs):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
        parts = {"attention": "spy:look", "verifier": "spy:never", "max_steps": 1, "figures": False}
        return run_trials("room.yaml", "kalman", 4, "out", jobs=jobs, device="cuda", **parts)

    return run


def test_each_worker_takes_a_gpu_of_its_own(trials, tmp_path):
    assert trials("3,5", jobs=2)["failed"] == 0
    assert sorted(path.name.split("-")[1] for path in tmp_path.glob("gpu-*")) == ["0", "1"]


def test_without_a_gpu_nothing_runs(trials, tmp_path):
    with pytest.raises(InputError, match="extra 'gpu'"):
        trials("", jobs=1)
    assert not (tmp_path / "out").exists()
