import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_ignore_collect(collection_path, config):
    """`pytest -m gpu` must run where only `fovsim.vision` imports, so it collects nothing else."""
    if config.getoption("markexpr") == "gpu" and collection_path.parent == Path(__file__).parent:
        return collection_path.name != "gpu"
    return None


@pytest.fixture(scope="session")
def data():
    if "FOVSIM_DATA" not in os.environ:
        pytest.skip("FOVSIM_DATA does not name the folder of evaluation data")
    return Path(os.environ["FOVSIM_DATA"]).resolve()


@pytest.fixture
def fovsim_command(tmp_path):
    """Runs the real command in an empty folder."""

    def run(*arguments):
        command = [sys.executable, "-m", "fovsim", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=280)

    return run
