"""STC's rows of the GPU benchmark."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.gpu_workload import Workload
from fovsim.inputs.images import read_image
from fovsim.vision import STC
from fovsim.vision.core.cuda.runtime import cupy

POSTERS = Path(__file__).parents[1] / "assets" / "posters"
BATCH = 32


def posters(count: int) -> np.ndarray:
    """(count, 480, 640, 3)."""
    paths = sorted(POSTERS.glob("*.jpg"))[:count]
    return np.stack(
        [cv2.resize(read_image(path), (640, 480), interpolation=cv2.INTER_AREA) for path in paths]
    )


def workloads() -> Iterator[Workload]:
    frames = posters(BATCH)
    for profile, templates in (("robust", 600), ("robust", 4000), ("paper", 440), ("paper", 4000)):
        cpu, cuda = (STC(0, profile, device, templates=templates) for device in ("cpu", "cuda"))
        name = f"STC {profile}, {templates:,} templates per size, one frame, upload and download included"
        target = 5 if templates == 4000 else None
        yield Workload(name, partial(cpu, frames[0]), partial(cuda, frames[0]), target=target)
    batch = partial(STC(), frames), partial(STC(device="cuda"), cupy().asarray(frames))
    yield Workload("STC robust, 600 templates per size, batch on the device", *batch, BATCH)
