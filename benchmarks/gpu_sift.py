"""SIFT's rows of the GPU benchmark: a noisy 640×480 frame of the exit sign on a brick wall."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.gpu_workload import Workload
from fovsim.inputs.images import read_image
from fovsim.vision.core.cuda.runtime import cupy
from fovsim.vision.sift.verifier import SiftVerifier

ASSETS = Path(__file__).parents[1] / "assets"
BATCH = 16


def workloads() -> Iterator[Workload]:
    sample = read_image(ASSETS / "signs/exit.png")
    scene = cv2.resize(read_image(next(ASSETS.glob("surfaces/wall_brick_red.*"))), (640, 480))
    scene[70:413, 75:565] = cv2.resize(sample, (490, 343), interpolation=cv2.INTER_AREA)
    frames = np.random.default_rng(0).normal(scene, 3, (BATCH, *scene.shape)).clip(0, 255).astype(np.uint8)
    frame, on_gpu = frames[0], cupy().asarray(frames)
    for profile in ("paper", "robust"):
        cpu, cuda = (SiftVerifier(sample, profile, device) for device in ("cpu", "cuda"))
        name = f"SIFT extraction and matching, {profile}"
        calls = partial(cpu.pairs, frame), partial(cuda.pairs, frame)
        yield Workload(f"{name}, one frame, upload included", *calls, target=0.5)
        yield Workload(
            f"{name}, batch on the device", partial(cpu.pairs, frames), partial(cuda.pairs, on_gpu), BATCH
        )
        yield Workload(
            f"SIFT verdict, {profile}, pose judged on the host",
            partial(cpu.verify, frame),
            partial(cuda.verify, frame),
        )
