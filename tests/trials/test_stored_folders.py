"""`version_1/out` was written by fovsim 0.1.0, with:

fovsim trials room.yaml --agent random --agent bottom-up --profile paper --set max_steps=2
    --set light.brightness=9e-1 --seeds 0:1 --out out
"""

import json
import shutil
from pathlib import Path

import pytest

from fovsim.experiments.trials import jobs, replay, run_trials, write_report
from fovsim.experiments.trials.arguments import parse_sweep
from fovsim.experiments.trials.plots import plots_of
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
    assert replay("out", 1)["same_as_recorded"] is True
    changed = replay("out", 2)  # `bottom-up` now normalises its maps in another way
    assert (changed["same_as_recorded"], changed["fixations"]) == (False, 2)
    JOURNAL.write_text(JOURNAL.read_text().replace('"attempts":20', '"attempts":21'))
    assert replay("out", 1)["same_as_recorded"] is False


def test_a_version_1_folder_replays_after_its_project_has_moved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("project").rename("moved")
    assert replay("moved/out", 1)["same_as_recorded"] is True


def test_a_project_moves_with_its_folder_which_holds_no_absolute_path(tmp_path, monkeypatch):
    def run(project):
        room = tmp_path / project / "room.yaml"
        return run_trials(room, "random", 2, room.with_name("runs") / "new", max_steps=2)

    monkeypatch.chdir(tmp_path)
    first = run("project")
    replay(tmp_path / "project/runs/new", 1)
    for file in Path("project/runs").rglob("*.*"):
        assert bytes(tmp_path) not in file.read_bytes() and bytes(ASSETS) not in file.read_bytes(), file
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


def test_a_version_1_folder_is_reported_as_it_is_and_says_what_it_lacks(monkeypatch):
    monkeypatch.setattr(
        "fovsim.experiments.trials.outputs.plots_of", lambda *given: ([], plots_of(*given)[1])
    )
    stored = JOURNAL.read_bytes(), TABLE.read_bytes().splitlines()
    assert write_report("out")["earlier_rows"] == 2
    assert (JOURNAL.read_bytes(), TABLE.read_bytes().splitlines()) == stored
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "are from fovsim 0.1.0" in page and "No figure shows 8 targets against &#39;Apparent size" in page


def test_a_version_1_folder_resumes(monkeypatch, caplog):
    stored, first_line = TABLE.read_bytes().splitlines(), JOURNAL.read_bytes().splitlines(keepends=True)[0]

    def resume(versions):
        monkeypatch.setattr(jobs, "_versions", lambda: versions)
        sweep = parse_sweep(["max_steps=2", "light.brightness=9e-1"])
        return run_trials("room.yaml", ["random", "bottom-up"], 1, "out", sweep=sweep, profile="paper")

    JOURNAL.write_bytes(first_line)
    versions = json.loads(MANIFEST.read_text())["versions"]
    with pytest.raises(InputError, match=r"versions\.numpy"):
        resume({**versions, "numpy": "0"})
    with pytest.raises(InputError, match="lacks 1 of its 2 episodes"):
        write_report("out")
    summary = resume(versions)
    assert (summary["episodes"], summary["earlier_rows"]) == (2, 0) and "They are run again" in caplog.text
    assert JOURNAL.read_bytes().startswith(first_line)
    assert TABLE.read_bytes().splitlines()[:2] == stored[:2]  # the last row is `bottom-up`'s
    assert json.loads(MANIFEST.read_text())["settings"][1]["search"]["sparse_maps"]
