"""A real scheduler and two workers, all on loopback, started as docs/trials.md says."""

import json
import shlex
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, nullcontext

import psutil
import pytest
from typer.testing import CliRunner

from fovsim.cli.main import app
from fovsim.experiments.trials import run_trials
from fovsim.inputs.errors import InputError

pytest.importorskip("distributed")
ADDRESS = "tcp://127.0.0.1:8786"


@pytest.fixture
def cluster(tmp_path_factory, examples):
    """The page's ports give way to free ones."""
    home = tmp_path_factory.mktemp("cluster")
    scheduler_line, worker_line, _ = examples("sh")[1].replace(":8787", ":0").splitlines()
    with ExitStack() as stack:

        def start(line, options):
            words = f"{line.removesuffix('&')} {options} --scheduler-file scheduler.json".split()
            process = stack.enter_context(subprocess.Popen([sys.executable, "-m", *words], cwd=home))
            stack.callback(process.kill)
            return process

        scheduler = start(scheduler_line, "--port 0 --no-dashboard")
        options = "--no-nanny --nthreads 1 --local-directory ."
        workers = [start(worker_line.replace(ADDRESS, ""), options) for _ in range(2)]
        file = home / "scheduler.json"
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        yield json.loads(file.read_text())["address"], scheduler, workers


def test_a_cluster_gives_the_same_rows_without_the_users_disk_and_with_a_worker_killed(
    make_project, tmp_path, monkeypatch, cluster, examples, experiment, assert_same_as_reference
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

    monkeypatch.setattr("fovsim.cli.trials.trials_progress", lambda: nullcontext(interfere))
    line = examples("sh")[1].splitlines()[-1].replace(ADDRESS, address)
    line = line.replace(
        "fovsim trials my_room.yaml --agent kalman", shlex.join([*experiment, "--no-figures"])
    )
    done = CliRunner().invoke(
        app, [*shlex.split(line), "--out", str(tmp_path / "out")], catch_exceptions=False
    )
    assert done.exit_code == 0 and killed_at[0] < 12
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
