"""`version_1/out` was written in format 1 by:

fovsim trials room.yaml --agent bottom-up --set max_steps=2 --set light.brightness=9e-1 --seeds 0:2 --out out
"""

import json
import shutil
from pathlib import Path

import pytest

from fovsim.experiments.trials import jobs, replay, run_trials
from fovsim.experiments.trials.arguments import parse_sweep
from fovsim.inputs.errors import InputError


def test_a_version_1_folder_replays_and_resumes(tmp_path, monkeypatch, in_process):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("version_1"), tmp_path / "project"))
    manifest, journal, table = (
        Path("out", name) for name in ("experiment.json", "journal.jsonl", "episodes.csv")
    )
    manifest.write_text(manifest.read_text().replace("PROJECT", Path.cwd().as_posix()))
    stored, first_line = table.read_bytes().splitlines(), journal.read_bytes().splitlines(keepends=True)[0]
    result = replay("out", 2)
    assert (result["seed"], result["targets"]) == (1, 4) and result["same_as_recorded"] is not None

    def resume(versions):
        monkeypatch.setattr(jobs, "_versions", lambda: versions)
        sweep = parse_sweep(["max_steps=2", "light.brightness=9e-1"])
        return run_trials("room.yaml", "bottom-up", 2, "out", sweep=sweep)

    journal.write_bytes(first_line)
    versions, (settings,) = map(json.loads(manifest.read_text()).get, ("versions", "settings"))
    monkeypatch.setattr(jobs, "settings_in_force", lambda env: settings)  # later presets may differ
    with pytest.raises(InputError, match=r"versions\.numpy"):
        resume({**versions, "numpy": "0"})
    assert resume(versions)["conditions"][0]["targets"] == 8
    assert journal.read_bytes().startswith(first_line)
    assert table.read_bytes().splitlines()[:2] == [stored[0], stored[1].replace(b"9e-1", b"0.9")]
