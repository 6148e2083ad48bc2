"""HMAX's rows of the GPU benchmark."""

from collections.abc import Iterator
from copy import copy
from functools import partial

import numpy as np

from benchmarks.gpu_stc import posters
from benchmarks.gpu_workload import Workload
from fovsim.vision import Recognizer
from fovsim.vision.core.cuda.runtime import cupy
from fovsim.vision.hmax import cuda as gpu
from fovsim.vision.hmax import gabors, layers

BATCH = 32


def workloads() -> Iterator[Workload]:
    frames, scales = posters(BATCH), tuple(range(len(gabors.SIDES)))
    grey = (frames[0].mean(axis=2) / 255).astype(np.float32)
    yield Workload(
        "HMAX S1, 16 filters, 640×480, on the device",
        lambda: [layers.round_s1(grey, scale) for scale in scales],
        partial(gpu.s1, cupy().asarray(grey), scales),
        target=0.2,
    )
    for profile in ("paper", "robust"):
        cpu = Recognizer(profile).fit(frames[:8], [0, 1] * 4)
        cuda = copy(cpu).set_params(device="cuda")
        for name, images in (("one frame", frames[:1]), ("batch", frames)):
            calls = partial(cpu.predict, images), partial(cuda.predict, images)
            yield Workload(f"Recognizer {profile}, {name}, from pixels to class", *calls, len(images))
