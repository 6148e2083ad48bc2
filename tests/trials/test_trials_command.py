import csv
import json
import shutil
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from filelock import FileLock
from typer.testing import CliRunner

from fovsim.cli.main import app
from fovsim.experiments.trials import replay, run_trials
from fovsim.experiments.trials.arguments import parse_seeds, parse_sweep
from fovsim.experiments.trials.conditions import typed_options
from fovsim.experiments.trials.folder import Folder
from fovsim.inputs.errors import InputError
from fovsim_agents.ranked import Kalman

AGENTS, SWEEP = ["mine:Finder", "mine:Namer"], {"target.count": [4, 2]}


def rows(file):
    with file.open(newline="") as lines:
        return list(csv.DictReader(lines))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_summary_agrees_with_the_rows(reference):
    folder, run = reference
    summary, episodes = json.loads(run.stdout), rows(folder / "episodes.csv")
    assert [int(row["row"]) for row in episodes] == list(range(1, 13))
    assert "12 of 12" in run.stderr and "noise on stdout" in run.stderr
    for index, condition in enumerate(summary["conditions"]):
        own = episodes[3 * index :][:3]
        assert {(row["agent"], int(row["target.count"])) for row in own} == {
            (condition["agent"], condition["set"]["target.count"])
        }
        found, targets = (sum(int(row[key]) for row in own) for key in ("found", "targets"))
        assert (condition["episodes"], condition["detection_rate"]) == (3, found / targets)
        assert sum(condition["misses"].values()) == targets - found
        for key in ("fixations", "false_positives", "task_seconds", "table_i_seconds"):
            assert condition[key] == pytest.approx(np.mean([float(row[key]) for row in own]))
    finder, namer = summary["conditions"][:2]
    assert finder["targets"] == 12 and 0 < finder["found"] < 12
    assert (
        finder["found_by_fixation"][-1][1] == finder["precision_recall"][-1]["recall"] == finder["found"] / 12
    )
    answers = [row for row in rows(folder / "answers.csv") if int(row["row"]) in (4, 5, 6)]
    assert sum(sum(each.values()) for each in namer["confusion"].values()) == len(answers) > 0
    assert namer["unknown_rate"] == np.mean([row["answer"] == "unknown" for row in answers])
    assert len(rows(folder / "fixations.csv")) == sum(int(row["fixations"]) for row in episodes)
    assert [(d["baseline"], d["condition"]) for d in summary["differences"]] == [
        (0, 1),
        (0, 2),
        (1, 3),
        (2, 3),
    ]


def test_users_names_stay_text(reference):
    page = (reference[0] / "report.html").read_text()
    assert "=&lt;b&gt;block" in page and "<b>block" not in page and "://" not in page
    assert "'=<b>block" in {row["label"] for row in rows(reference[0] / "targets.csv")}


def test_a_killed_run_resumes_on_two_jobs_to_the_same_rows(project, experiment, assert_same_as_reference):
    arguments, journal = [*experiment, "--out", "out", "--jobs"], project / "out/journal.jsonl"
    with subprocess.Popen(
        [sys.executable, "-m", "fovsim", *arguments, "1"], stderr=subprocess.DEVNULL
    ) as run:
        while run.poll() is None and not (journal.exists() and journal.read_bytes().count(b"\n") >= 3):
            time.sleep(0.01)
        workers = psutil.Process(run.pid).children()
        run.kill()
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline and any(map(is_alive, workers)):
        time.sleep(0.05)
    assert len(workers) == 1 and not any(map(is_alive, workers))
    *kept, last = journal.read_bytes().splitlines(keepends=True)
    journal.write_bytes(b"".join(kept) + last[:-20])  # as if the kill had come in mid-write

    run_trials(
        "room.yaml", AGENTS, np.int64(3), "out", sweep=SWEEP, send="threshold.txt", jobs=2, figures=False
    )
    assert_same_as_reference(project / "out")
    assert journal.read_bytes().startswith(b"".join(kept)) and journal.read_bytes().count(b"\n") == 12


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_journal_cut_at_any_byte_keeps_exactly_its_whole_rows(tmp_path):
    with (folder := Folder(tmp_path)).claimed({}):
        for row in (2, 1):
            folder.add({"row": row, "error": None})
    whole = (tmp_path / "journal.jsonl").read_bytes()
    for length in range(len(whole) + 1):
        (tmp_path / "journal.jsonl").write_bytes(whole[:length])
        with (folder := Folder(tmp_path)).claimed({}):
            assert set(folder.offsets) == set([2, 1][: whole[:length].count(b"\n")])
            for row in {1, 2} - set(folder.offsets):
                folder.add({"row": row, "error": None})
            assert [record["row"] for record in folder.records(range(9))] == [1, 2]
        (folder := Folder(tmp_path)).read_journal(only=1)
        assert list(folder.records(range(9))) == [{"row": 1, "error": None}]


def test_two_runs_cannot_share_a_folder(tmp_path):
    with (
        FileLock(tmp_path / ".lock"),
        pytest.raises(InputError, match="Another run"),
        Folder(tmp_path).claimed({}),
    ):
        pass


@pytest.mark.parametrize(
    ("change", "edited", "message"),
    [
        ({"seeds": 4}, None, "seeds has 3 entries there and 4 here"),
        ({"agents": AGENTS[::-1]}, None, "agent is 'mine:Finder' there"),
        ({"profile": "paper"}, None, "profile"),
        ({}, "block/meshes/paint.png", "model.urdf. has other contents"),
        ({}, "colours.py", "modules.colours"),
        ({}, "threshold.txt", "threshold.txt"),
    ],
)
def test_a_different_experiment_is_refused(project, reference, change, edited, message):
    shutil.copytree(reference[0], project / "out")
    before = contents(project / "out")
    if edited:
        (project / edited).write_bytes((project / edited).read_bytes() + b"\n")
    arguments = {"agents": AGENTS, "seeds": 3, "sweep": SWEEP, "send": ["threshold.txt"], **change}
    with pytest.raises(InputError, match=f"different experiment.*{message}"):
        run_trials("room.yaml", out="out", **arguments)
    assert contents(project / "out") == before


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("episodes.csv", "precious", "from something else"),
        ("experiment.json", "[1", "damaged"),
        ("experiment.json", '{"format_version": 99}', "format version 99"),
    ],
)
def test_a_foreign_folder_is_left_alone(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        run_trials("exit_signs", "kalman", 1, tmp_path)
    assert contents(tmp_path) == {tmp_path / name: text.encode()}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seeds": range(10**12)}, "over 1,000,000 episodes"),
        ({"seeds": [1, 1]}, "seed 1 is given twice"),
        ({"agents": ["kalman", "kalman"]}, "given twice"),
        ({"sweep": {"target.cuont": [1]}}, "Did you mean 'count'"),
        ({"sweep": {"max_steps": range(2000)}}, "2000 conditions"),
        ({"head": "rig.yaml"}, "simulated rooms"),
        ({"cluster": " "}, "address is empty"),
        ({"labels": {"kalmann": "Ours"}}, "Did you mean 'kalman'"),
        ({"jobs": 0}, "jobs is from 1"),
        ({"sweep": {"profil": ["paper"]}}, "Did you mean 'profile'"),
        ({"sweep": {"brightness": [1]}}, r"whole path: light\.brightness"),
        ({"sweep": {"light.brightness": [1, 0]}}, r"With light\.brightness=0: "),
        ({"sweep": {"target.size": [3], "target.count": [40]}}, "wall"),
        ({"max_steps": "many"}, "max_steps must be a whole number"),
        ({"head": "run.mcap"}, "simulated rooms"),
        ({"record": "run.mcap"}, "replay FOLDER ROW --record"),
        ({"agents": type("Taping", (Kalman,), {"env_kwargs": {"record": "run.mcap"}})}, "cannot record"),
        (
            {
                "agents": type("Real", (Kalman,), {"env_kwargs": {"head": "rig.yaml"}}),
                "sweep": {"head": None},
            },
            "simulated rooms",
        ),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, in_process, change, message):
    with pytest.raises(InputError, match=message):
        run_trials("exit_signs", **{"agents": "kalman", "seeds": 1, "out": tmp_path / "out", **change})
    assert not (tmp_path / "out").exists()


def test_seeds_and_sweeps_as_typed():
    assert list(parse_seeds("0,7,20:23")) == [0, 7, 20, 21, 22]
    assert parse_sweep(["target.size=[0.2,0.1],0.3", "attention=stc,mine:green"]) == {
        "target.size": [[0.2, 0.1], 0.3],
        "attention": ["stc", "mine:green"],
    }
    assert parse_sweep(["a=1e-3,-2.5E2,'1e3',no,1:30,true"]) == {
        "a": [0.001, -250, "1e3", "no", "1:30", True]
    }
    typed = typed_options("fovsim/Recognize-v0", {"masks": "no", "max_steps": 1e3}, {})
    assert list(map(repr, typed.values())) == ["False", "1000"]
    for text in ("5:5", "0:0", "-1", "a", ""):
        with pytest.raises(InputError):
            parse_seeds(text)
    for texts in (["a"], ["=1"], ["a=[1"], ["a=&x [*x]"], ["a={b: 1, b: 2}"], ["a=1", "a=2"]):
        with pytest.raises(InputError):
            parse_sweep(texts)


def test_replay_repeats_a_row_with_pictures_but_runs_no_code_unasked(project, reference):
    with pytest.raises(InputError, match="--allow mine:Finder"):
        replay(reference[0], 2, "again")
    with pytest.raises(InputError, match="rows 1 to 12"):
        replay(reference[0], 13, "again")
    for taken in ({"out": "wall.png"}, {"out": "again", "record": "wall.png"}):
        with pytest.raises(InputError, match=r"wall\.png"):
            replay(reference[0], 2, allow="mine:Finder", **taken)
    options = ["--allow", "mine:Finder", "--out", "again", "--json"]
    run = CliRunner().invoke(app, ["replay", str(reference[0]), "2", *options], catch_exceptions=False)
    result, row = json.loads(run.stdout), rows(reference[0] / "episodes.csv")[1]
    assert result["same_as_recorded"] and (result["seed"], result["found"]) == (1, int(row["found"]))
    assert (project / "again/report.html").read_text().count('id="fixation-') == int(row["fixations"])


def test_episodes_that_raise_or_die_are_failed_rows_that_can_be_retried(project):
    class Fragile:
        env_id, env_kwargs = "fovsim/Gaze-v0", {"observations": ["pose"]}

        def reset(self, seed):
            import os

            if os.path.exists("broken"):  # noqa: PTH110
                {1: lambda: 1 / 0, 3: lambda: os.kill(os.getpid(), 9)}.get(seed, int)()

        def act(self, observation):
            return [0, 0, 1]

    def run(**options):
        options |= {"jobs": 1, "figures": False}
        return run_trials("room.yaml", Fragile(), 5, "out", verifier=lambda image: False, **options)

    (project / "broken").touch()
    summary = run()
    episodes = rows(project / "out/episodes.csv")
    assert [row["status"] for row in episodes] == ["ok", "failed", "ok", "failed", "ok"]
    assert "ZeroDivisionError" in episodes[1]["error"] and "died, with signal 9" in episodes[3]["error"]
    journal = (project / "out/journal.jsonl").read_text()
    assert 'File \\"fovsim/experiments/episode.py' in journal and 'File \\"/' not in journal
    assert (summary["failed"], summary["conditions"][0]["episodes"]) == (2, 5)
    assert "2 of 5 episodes failed" in (project / "out/report.html").read_text()
    with pytest.raises(InputError, match="folders store no code"):
        replay("out", 1)
    with pytest.raises(InputError, match=r"ran for over 0\.05 s"):
        run(timeout=0.05)

    (project / "broken").unlink()
    assert run(retry_failed=True)["failed"] == 0
    assert [row["status"] for row in rows(project / "out/episodes.csv")] == ["ok"] * 5
