"""The commands of docs/agents.md and docs/objects.md."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from fovsim.envs.tasks import object_training
from fovsim.sim.models.shipped import ASSETS

TWO_CLASSES = """
extends: objects
room: {clutter: 0, fixtures: 0}
distractors: {count: 2}
exhibits: {classes: [dice, rubber_duck], count: 12, stranger_count: 0}
rig: {base: null, pan: {min_deg: -70, max_deg: 70}}
"""


@pytest.fixture
def run(fovsim_here):
    def run_line(line):
        result = fovsim_here(*shlex.split(line, comments=True)[1:])
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run_line


def test_finding_posters(doc_examples, run):
    plain, own_sign = doc_examples("docs/agents.md", "sh")[0].splitlines()
    result = json.loads(run(plain))
    assert result["found"] == 4 and result == json.loads(Path("run/result.json").read_text())
    page = (Path(__file__).parents[2] / "docs/agents.md").read_text(encoding="utf-8")
    assert all(f"`{key}`" in page for key in result.keys() - {"scenario", "agent", "head", "seed"})
    shutil.copy(ASSETS / "signs/fire.png", "sign.png")
    assert run(own_sign).startswith("Found 4 of 4") and Path("runs/exit_signs-0/report.html").exists()


def test_naming_objects(doc_examples, run, monkeypatch):
    """The second search is handed the trained model as its cached one, which saves training it again."""
    Path("two.yaml").write_text(TWO_CLASSES)
    cuts = {" objects": " two.yaml", "--rooms 28": "--rooms 2"}
    train, with_model, without = doc_examples("docs/objects.md", "sh", cuts)[1].splitlines()
    run(train)
    summary = run(with_model).splitlines()[:-1]
    assert "objects with" in summary[0] and summary[1].endswith(("dice", "rubber_duck"))
    monkeypatch.setattr(object_training, "cache_path", lambda _: Path("model.npz"))
    assert run(without).splitlines()[:-1] == summary
