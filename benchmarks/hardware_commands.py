"""The `fovsim hw` commands on emulated devices: CPU seconds of a whole process, at two camera sizes.

python -m benchmarks.hardware_commands

The first row compiles the emulated room's kernels, which a real rig does not need. Nor does it draw its
pictures, but it waits for its motors.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.hardware import write_rig
from benchmarks.measure import print_table
from fovsim.head import Rig
from hw_bridge.emulators.devices import DEFAULT_HARDWARE
from hw_bridge.emulators.props import chessboard

_FOVSIM = sys.executable, "-m", "fovsim"
_FRAME_RATES = {(640, 480): 30, (1280, 960): 7.5}  # what FireWire carries
_COMMANDS = (
    "hw capture --head rig.yaml --out cold --count 1",
    "hw capture --head rig.yaml --out warm --count 1",
    "hw rig --out template.yaml",
    "hw list",
    "hw reset --head unit.yaml",
    "hw check --head rig.yaml",
    "hw capture --head rig.yaml --out room --count 15",
    "hw calibrate stereo board --square 0.034",
    "hw calibrate tele --head rig.yaml",
)


def drawn_boards(size: tuple[int, int] = (640, 480)) -> list[list[np.ndarray]]:
    """Four grey pairs of a 9x6 board with 34 mm squares, as the default rig's eyes see it."""
    rig = Rig(left={"resolution": size}, right={"resolution": size})
    wall = np.full((*size[::-1], 3), 120, np.uint8)
    boards = [chessboard(rig, number) for number in range(4)]
    return [[draw(wall, rig.camera(eye))[..., 0].copy() for eye in ("left", "right")] for draw in boards]


def time_commands(folder: Path, size: tuple[int, int], port: str) -> list[float]:
    cameras = {name: {"resolution": list(size)} for name in ("left", "right", "tele")}
    cameras["tele"]["fov_deg"] = 10.8
    write_rig(folder / "rig.yaml", frame_rate=_FRAME_RATES[size], **cameras)
    hardware = {**DEFAULT_HARDWARE, "ptu": {"port": port}}
    write_rig(folder / "unit.yaml", driver="hardware", hardware=hardware)
    (folder / "board").mkdir()
    for number, pair in enumerate(drawn_boards(size) * 4):
        for eye, picture in zip(("left", "right"), pair, strict=True):
            cv2.imwrite(str(folder / "board" / f"{eye}{number}.png"), picture)
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
    environment = {**os.environ, **threads, "NUMBA_CACHE_DIR": str(folder / "kernels")}
    spent = [sum(os.times()[2:4])]
    for command in _COMMANDS:
        subprocess.run(
            [*_FOVSIM, *command.split()], cwd=folder, env=environment, capture_output=True, check=True
        )
        spent.append(sum(os.times()[2:4]))
    return np.diff(spent).tolist()


def main() -> None:
    columns = []
    with subprocess.Popen([*_FOVSIM, "hw", "emulate-ptu"], stdout=subprocess.PIPE, text=True) as unit:
        try:
            port = unit.stdout.readline().strip()
            for size in _FRAME_RATES:
                with TemporaryDirectory() as folder:
                    columns.append(time_commands(Path(folder), size, port))
        finally:
            unit.terminate()
    print_table(("fovsim", *(f"{w}×{h}, s" for w, h in _FRAME_RATES)), zip(_COMMANDS, *columns, strict=True))


if __name__ == "__main__":
    main()
