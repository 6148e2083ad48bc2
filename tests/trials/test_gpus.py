"""Workers and GPUs, with the stand-in for CuPy pretending that there are two."""

import os
from pathlib import Path

import pytest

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
def trials(fovsim_command, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1] / "gpu" / "emulator"), prepend=os.pathsep)
    (tmp_path / "spy.py").write_text(SPY)
    (tmp_path / "room.yaml").write_text(ROOM)

    def run(visible):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
        parts = "--agent kalman --attention spy:look --verifier spy:never --set max_steps=1"
        return fovsim_command(
            *f"trials room.yaml {parts} --seeds 0:40 --jobs 2 --device cuda --out out".split()
        )

    return run


def test_each_worker_takes_a_gpu_of_its_own(trials, tmp_path):
    done = trials("3,5")
    assert done.returncode == 0, done.stderr
    assert sorted(path.name.split("-")[1] for path in tmp_path.glob("gpu-*")) == ["0", "1"]


def test_without_a_gpu_nothing_runs(trials, tmp_path):
    done = trials("")
    assert done.returncode == 2
    assert "extra 'gpu'" in done.stderr
    assert not (tmp_path / "out").exists()
