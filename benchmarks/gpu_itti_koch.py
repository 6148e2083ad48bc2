"""The Itti-Koch rows of the GPU benchmark."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.gpu_workload import Workload
from fovsim.inputs.images import list_images, read_image
from fovsim.vision.core.arrays import Array, moved_to
from fovsim.vision.itti_koch.model import PRESETS, IttiKoch

POSTERS = Path(__file__).parents[1] / "assets/posters"
BATCH = 512


def workloads() -> Iterator[Workload]:
    posters = [cv2.resize(read_image(path), (640, 480)) for path in list_images(POSTERS)[0]]
    frame, batch = posters[0], np.stack([posters[index % len(posters)] for index in range(BATCH)])
    uploaded = moved_to("cuda", batch)
    for profile in PRESETS:
        cpu, cuda = IttiKoch(profile), IttiKoch(profile, "cuda")
        name, on_cpu = f"Itti-Koch {profile}, 640×480", partial(cpu, frame)
        on_gpu, batches = partial(_after_upload, cuda, frame), (partial(cpu, batch), partial(cuda, uploaded))
        yield Workload(f"{name}, one frame, upload included", on_cpu, on_gpu, target=0.25)
        yield Workload(f"{name}, one frame, NumPy to NumPy", on_cpu, partial(cuda, frame))
        yield Workload(f"{name}, batch on the device", *batches, BATCH, target=1000 / 30_000)


def _after_upload(model: IttiKoch, frame: np.ndarray) -> Array:
    return model(moved_to("cuda", frame))
