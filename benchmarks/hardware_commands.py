"""The `fovsim hw` commands on emulated devices: CPU seconds of a whole process, at two camera sizes.

python -m benchmarks.hardware_commands

The first row compiles the emulated room's kernels, which a real rig does not need. Nor does it draw its
pictures, but it waits for its motors.
"""

import os
import subprocess
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.hardware import write_rig
from benchmarks.measure import print_table
from fovsim.head import Rig
from hw_bridge.emulators.devices import DEFAULT_HARDWARE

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
    eye, side = Rig().camera("left").resized(*size), size[0] // 25
    pixels = np.stack(np.meshgrid(np.arange(eye.width), np.arange(eye.height)), -1).astype(np.float32)
    rays = cv2.undistortPoints(pixels.reshape(-1, 1, 2), eye.matrix, np.array(eye.distortion))
    squares = np.pad(np.indices((7, 10)).sum(0) % 2, 1, constant_values=1) * 190 + 30
    board = cv2.blur(np.kron(squares, np.ones((side, side))).astype(np.uint8), (3, 3))
    to_metres = np.array([[0.034 / side, 0, -6 * 0.034], [0, 0.034 / side, -4.5 * 0.034], [0, 0, 1]])

    def picture(x: int, y: int, eye_offset: float) -> np.ndarray:
        turn = cv2.Rodrigues(np.array([0.4 * y, -0.4 * x, 0.1]))[0]
        to_rays = np.column_stack([turn[:, :2], (0.13 * x + eye_offset, 0.13 * y, 0.5)]) @ to_metres
        sources = cv2.perspectiveTransform(rays, np.linalg.inv(to_rays)).reshape(pixels.shape)
        return cv2.remap(board, sources, None, cv2.INTER_LINEAR, borderValue=120)

    return [[picture(x, y, offset) for offset in (0.06, -0.06)] for x, y in product((-1, 1), repeat=2)]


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
