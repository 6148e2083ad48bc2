import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest

from fovsim.head import Rig
from fovsim.inputs.yaml_files import merge
from hw_bridge.clock import VirtualClock
from hw_bridge.emulators.bench import DEFAULT_HARDWARE, Bench, Emulator
from hw_bridge.settings import Hardware

COLOURS = {"left": (200, 100, 30), "right": (20, 90, 220), "tele": (10, 240, 130)}


@pytest.fixture
def make_bench():
    """Emulated devices on virtual time, whose cameras each see one colour, and log it in `exposures`."""

    def make(believed=None, hardware=None, **emulator):
        def draw(name, poses, start, length):
            bench.exposures.append((name, poses, start))
            return np.full((*bench.true_rig.camera(name).size[::-1], 3), COLOURS[name], np.uint8)

        devices = Hardware.model_validate(merge(DEFAULT_HARDWARE, hardware or {}))
        bench = Bench(Rig.model_validate(believed or {}), devices, Emulator(**emulator), draw, VirtualClock())
        bench.exposures, bench.colours = [], COLOURS
        return bench

    return make


@pytest.fixture(scope="module")
def serve_ptu():
    """Starts `fovsim hw emulate-ptu`, and gives the first line that it prints."""
    with ExitStack() as stack:

        def serve(*options):
            command = [sys.executable, "-m", "fovsim", "hw", "emulate-ptu", *options]
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            return process.stdout.readline().strip()

        yield serve
