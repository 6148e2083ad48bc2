"""A real scheduler and two workers, all on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from fovsim.experiments.trials import run_trials
from fovsim.inputs.errors import InputError

pytest.importorskip("distributed")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(*arguments):
            command = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                *LOOPBACK,
                "--scheduler-file",
                "scheduler.json",
            ]
            process = stack.enter_context(subprocess.Popen(command, cwd=home))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        options = "--no-nanny", "--nthreads", "1", "--local-directory", home
        workers = [start("worker", *options) for _ in range(2)]
        while not (home / "scheduler.json").exists() or not (home / "scheduler.json").read_text().endswith(
            "}"
        ):
            assert scheduler.poll() is None
            time.sleep(0.05)
        yield json.loads((home / "scheduler.json").read_text())["address"], scheduler, workers


def test_a_cluster_gives_the_same_rows_without_the_users_disk_and_with_a_worker_killed(
    make_project, tmp_path, monkeypatch, cluster, assert_same_as_reference
):
    address, scheduler, workers = cluster
    monkeypatch.chdir(make_project(tmp_path / "project"))
    killed_at = []

    def interfere(finished, failed, total):
        if finished == 0:
            (tmp_path / "project").rename(tmp_path / "out of reach")
        if finished >= 2 and not killed_at and psutil.Process(workers[0].pid).children():
            for process in (scheduler, *workers):
                assert {link.laddr.ip for link in psutil.Process(process.pid).net_connections()} == {
                    "127.0.0.1"
                }
            workers[0].kill()
            killed_at.append(finished)

    run_trials(
        "room.yaml",
        ["mine:Finder", "mine:Namer"],
        3,
        tmp_path / "out",
        sweep={"target.count": [4, 2]},
        send=["threshold.txt"],
        cluster=address,
        progress=interfere,
    )
    assert killed_at[0] < 12
    assert_same_as_reference(tmp_path / "out")
    assert not psutil.Process(workers[1].pid).children()


def test_an_absent_scheduler_and_a_missing_extra_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr("fovsim.experiments.trials.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            run_trials("exit_signs", "kalman", 1, tmp_path / "out", cluster=address)
        monkeypatch.delitem(sys.modules, "fovsim.experiments.trials.cluster")
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(InputError, match=r"extra 'cluster'"):
            run_trials("exit_signs", "kalman", 1, tmp_path / "out", cluster=address)
