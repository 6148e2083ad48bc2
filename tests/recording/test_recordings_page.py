"""The examples of docs/recordings.md."""

import json
import shlex
import shutil

import pytest

from fovsim.sim.models.shipped import ASSETS

pytest.importorskip("rosbags", reason="needs the extra 'bags'")
PAGE = "docs/recordings.md"


def test_commands(doc_examples, fovsim_here, tmp_path):
    shutil.copy(ASSETS / "signs/exit.png", tmp_path / "sign.png")
    lines = doc_examples(PAGE, "sh", {"rig.yaml": "emulated"})[0].splitlines()[:2]
    runs = [fovsim_here(*shlex.split(line, comments=True)[1:], "--json") for line in lines]
    on_the_robot, at_a_desk = (json.loads(run.stdout)["detections"] for run in runs)
    assert on_the_robot and on_the_robot == at_a_desk


def test_python(doc_examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for example in doc_examples(PAGE, "python"):
        exec(example, {})
    assert (tmp_path / "look.mcap").exists()
