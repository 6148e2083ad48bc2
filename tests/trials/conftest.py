"""A user's project, with its own pictures, mesh and modules, and one experiment on it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from threading import Lock

import pytest
from PIL import Image

from fovsim.experiments.trials.jobs import JobRunner
from fovsim.sim.models.shipped import ASSETS

FILES = {
    "room.yaml": """\
extends: exit_signs
room: {furniture: 0, tables: 0, clutter: 0, fixtures: 0, doors: 0, windows: 0, walls: wall.png}
target: {image: pictures/sign.png}
distractors: {images: [wall.png], count: 2}
objects:
  - {urdf: block/urdf/model.urdf, position: [2, 1.9, 1.2], label: "=<b>block", support: fixed}
""",
    "block/urdf/model.urdf": """<robot name="block"><link name="block">
<visual><geometry><mesh filename="package://block/meshes/block.obj"/></geometry></visual></link></robot>""",
    "block/meshes/block.obj": "mtllib block.mtl\nusemtl paint\n"
    "v 0 -0.1 0\nv 0 0.1 0\nv 0 0 0.2\nv 0.1 0 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
    "f 1/1 3/3 2/2\nf 1/1 2/2 4/3\nf 2/1 3/2 4/3\nf 3/1 1/2 4/3\n",
    "block/meshes/block.mtl": "newmtl paint\nmap_Kd paint.png\n",
    "threshold.txt": "20",
    "colours.py": """\
from pathlib import Path

THRESHOLD = int(Path(__file__).with_name("threshold.txt").read_text())

def greenness(image):
    return (image[::4, ::4, 1].astype(int) - image[::4, ::4, ::2].max(2) - THRESHOLD).clip(0)
""",
    "mine.py": """\
import numpy as np
from colours import greenness
from fovsim_agents.ranked import Kalman
from fovsim_agents.recognize import Recognize

def green(image):
    print("noise on stdout")
    return greenness(image)

def moody(image):
    return bool((greenness(image) > 0).mean() > 0.1 and np.random.random() < 0.15)

class Guesser:
    classes_ = ("=<b>block", "sign")

    def predict_proba(self, images):
        return np.random.dirichlet([0.2, 0.2], len(images))

class Finder(Kalman):
    env_kwargs = {"attention": "mine:green", "verifier": "mine:moody"}

class Namer(Recognize):
    env_kwargs = {"attention": "mine:green", "recognizer": "mine:Guesser", "max_steps": 12}
""",
}


@pytest.fixture(scope="session")
def make_project():
    def make(folder):
        for name, text in FILES.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        (folder / "pictures").mkdir()
        shutil.copyfile(ASSETS / "signs/exit.png", folder / "pictures/sign.png")
        Image.new("RGB", (8, 8), "silver").save(folder / "wall.png")
        Image.new("RGB", (8, 8), "lime").save(folder / "block/meshes/paint.png")
        return folder

    return make


@pytest.fixture
def project(make_project, tmp_path, monkeypatch):
    monkeypatch.chdir(make_project(tmp_path))
    return tmp_path


@pytest.fixture
def in_process(monkeypatch):
    """Jobs run here, which saves starting a worker where that is not the point."""

    class WorkerPool:
        def __init__(self, payload, timeout):
            self.runner, self.lock = JobRunner(payload, None), Lock()
            self.start, self.close = int, self.runner.clear

        def run(self, job):
            with self.lock:
                return self.runner.do(*job)

    monkeypatch.setattr("fovsim.experiments.trials.outputs.plots_of", lambda *_: ([], []))  # slow to draw
    for module in ("pool", "replaying"):
        monkeypatch.setattr(f"fovsim.experiments.trials.{module}.WorkerPool", WorkerPool)


@pytest.fixture(scope="session")
def examples():
    page = (Path(__file__).parents[2] / "docs/trials.md").read_text(encoding="utf-8")
    return lambda language: re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


@pytest.fixture(scope="session")
def experiment():
    """Twelve episodes."""
    agents = "--agent mine:Finder --agent mine:Namer"
    return f"trials room.yaml {agents} --seeds 0:3 --set target.count=4,2 --send threshold.txt".split()


@pytest.fixture(scope="session")
def reference(make_project, experiment, tmp_path_factory):
    """The folder and the output of that experiment on one job."""
    folder = make_project(tmp_path_factory.mktemp("reference"))
    command = [sys.executable, "-m", "fovsim", *experiment, "--jobs", "1", "--out", "out", "--json"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=280)
    assert run.returncode == 0, run.stderr
    return folder / "out", run


@pytest.fixture(scope="session")
def assert_same_as_reference(reference):
    def check(folder):
        for name in ("episodes.csv", "fixations.csv", "targets.csv", "answers.csv", "summary.json"):
            assert (folder / name).read_text() == (reference[0] / name).read_text(), name

    return check
