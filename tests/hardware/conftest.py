import subprocess
import sys
from contextlib import ExitStack
from functools import partial

import cv2
import numpy as np
import pytest
import yaml
from typer.testing import CliRunner

from benchmarks.hardware_commands import drawn_boards
from fovsim.head import Rig
from fovsim.inputs.settings import merge
from hw_bridge.cli.app import app
from hw_bridge.clock import VirtualClock
from hw_bridge.emulators.devices import DEFAULT_HARDWARE, EmulatedDevices, Emulator
from hw_bridge.settings import Hardware

COLOURS = {"left": (200, 100, 30), "right": (20, 90, 220), "tele": (10, 240, 130)}


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    """Keeps notes of lost steps away from the user's own."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state"


@pytest.fixture
def make_bench():
    """Emulated devices on virtual time, whose cameras each see one colour, and log it in `exposures`."""

    def make(believed=None, hardware=None, **emulator):
        def draw(name, poses, start, length):
            bench.exposures.append((name, poses, start))
            return np.full((*bench.true_rig.camera(name).size[::-1], 3), COLOURS[name], np.uint8)

        devices = Hardware.model_validate(merge(DEFAULT_HARDWARE, hardware or {}))
        bench = EmulatedDevices(
            Rig.model_validate(believed or {}), devices, Emulator(**emulator), draw, VirtualClock()
        )
        bench.exposures, bench.colours = [], COLOURS
        return bench

    return make


@pytest.fixture(scope="session")
def serve():
    """Starts `fovsim hw`'s emulator, and gives the first line that it prints."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "fovsim", "hw", *arguments]
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            return process.stdout.readline().strip()

        yield start


@pytest.fixture(scope="session")
def serve_ptu(serve):
    return partial(serve, "emulate-ptu", "--rate", "1000")


@pytest.fixture(scope="session")
def terminal(serve_ptu):
    if sys.platform == "win32":
        pytest.skip("needs a pseudo-terminal")
    return serve_ptu()


@pytest.fixture
def rig_file(terminal, tmp_path):
    """Video files stand in for the cameras. Both stereo eyes are in one, side by side."""
    for name, picture in (("pair", np.repeat([[50, 200]], 64, 1)), ("tele", np.full((1, 64), 120))):
        picture = np.tile(picture[..., None], (48, 1, 3)).astype(np.uint8)
        video = cv2.VideoWriter(
            str(tmp_path / f"{name}.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, picture.shape[1::-1]
        )
        for _ in range(20):
            video.write(picture)
        video.release()
    cameras = {
        key: {"driver": "opencv", "device": str(tmp_path / f"{name}.avi"), "latency_seconds": 0}
        for key, name in (("stereo", "pair"), ("tele", "tele"))
    }
    sizes = {name: {"resolution": [64, 48]} for name in ("left", "right", "tele")}
    values = {
        **sizes,
        "pan": {"speed_deg": 10},
        "settle_seconds": 0,
        "hardware": {"ptu": {"port": terminal}, **cameras},
    }
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump(values))
    return tmp_path / "rig.yaml"


@pytest.fixture
def hw(tmp_path, monkeypatch):
    """Runs `fovsim hw` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def boards():
    return drawn_boards()
