"""`version_1/out` was written by fovsim 0.1.0, with:

fovsim trials room.yaml --agent random --agent bottom-up --profile paper --set max_steps=2
    --set light.brightness=9e-1 --seeds 0:1 --out out
"""

import json
import shutil
from pathlib import Path

import pytest

from fovsim.experiments.trials import jobs, replay, run_trials
from fovsim.experiments.trials.arguments import parse_sweep
from fovsim.inputs.errors import InputError
from fovsim.sim.models.shipped import ASSETS

MANIFEST, JOURNAL, TABLE = (
    Path("out", name) for name in ("experiment.json", "journal.jsonl", "episodes.csv")
)


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch, in_process):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("version_1"), tmp_path / "project"))
    MANIFEST.write_text(MANIFEST.read_text().replace("PROJECT", Path.cwd().as_posix()))


def test_a_version_1_folder_replays_as_recorded():
    assert replay("out", 2)["same_as_recorded"] is True
    JOURNAL.write_text(JOURNAL.read_text().replace('"attempts":20', '"attempts":21'))
    assert replay("out", 2)["same_as_recorded"] is False


def test_a_version_1_folder_replays_after_its_project_has_moved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("project").rename("moved")
    assert replay("moved/out", 2)["same_as_recorded"] is True


def test_a_project_moves_with_its_folder_which_holds_no_absolute_path(tmp_path, monkeypatch):
    def run(project):
        room = tmp_path / project / "room.yaml"
        return run_trials(room, "random", 2, room.with_name("runs") / "new", max_steps=2)

    monkeypatch.chdir(tmp_path)
    first = run("project")
    replay(tmp_path / "project/runs/new", 1)
    for file in Path("project/runs").rglob("*.*"):
        assert str(tmp_path) not in file.read_text() and str(ASSETS) not in file.read_text(), file
    Path("project").rename("moved")
    journal = Path("moved/runs/new/journal.jsonl")
    journal.write_bytes(journal.read_bytes().splitlines(keepends=True)[0])
    assert run("moved") == first
    assert replay("moved/runs/new", 2)["same_as_recorded"] is True

    Path("moved/runs/new").rename("alone")
    with pytest.raises(InputError, match=r"paint\.png: no such file"):
        replay("alone", 2)
    monkeypatch.chdir("moved")
    assert replay("../alone", 2)["same_as_recorded"] is True


def test_a_version_1_folder_resumes(monkeypatch):
    stored, first_line = TABLE.read_bytes().splitlines(), JOURNAL.read_bytes().splitlines(keepends=True)[0]

    def resume(versions):
        monkeypatch.setattr(jobs, "_versions", lambda: versions)
        sweep = parse_sweep(["max_steps=2", "light.brightness=9e-1"])
        return run_trials("room.yaml", ["random", "bottom-up"], 1, "out", sweep=sweep, profile="paper")

    JOURNAL.write_bytes(first_line)
    versions = json.loads(MANIFEST.read_text())["versions"]
    with pytest.raises(InputError, match=r"versions\.numpy"):
        resume({**versions, "numpy": "0"})
    assert resume(versions)["episodes"] == 2
    assert JOURNAL.read_bytes().startswith(first_line)
    assert TABLE.read_bytes().splitlines() == stored
