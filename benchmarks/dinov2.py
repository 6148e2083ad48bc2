"""DINOv2-small at 168 px on one thread: fovsim's, beside the model of `transformers` in plain PyTorch.

It needs the extra 'learned', and `pip install torch transformers`.
"""

import time

import cv2
import numpy as np
import torch
from transformers import Dinov2Model

from benchmarks.measure import print_table, side_by_side
from fovsim.inputs.images import read_image
from fovsim.sim.models.shipped import ASSETS
from fovsim.vision.dinov2.features import describe, pooled
from fovsim.vision.dinov2.network import DEVIATION, MEAN, OUTWARDS, SIDE
from fovsim.vision.dinov2.weights import REPOSITORY, REVISION

BATCH = 8


def rows():
    paths = sorted((ASSETS / "posters").glob("*.jpg"))[::7][:BATCH]
    pictures = np.stack([cv2.resize(read_image(path, 2 * SIDE), (SIDE, SIDE)) for path in paths])
    peer = Dinov2Model.from_pretrained(REPOSITORY, revision=REVISION, use_safetensors=True)

    @torch.inference_mode()
    def plain(batch):
        pixels = torch.tensor((batch - MEAN) / DEVIATION).float().permute(0, 3, 1, 2)
        return pooled(peer(pixels).last_hidden_state.numpy()[:, [0, *(1 + OUTWARDS)]])

    for batch in (pictures[:1], pictures):
        calls = {"ours": lambda batch=batch: describe(batch), "peer": lambda batch=batch: plain(batch)}
        ours, theirs = (each / len(batch) for each in side_by_side(calls, 7, time.process_time).values())
        exact = plain(batch)
        yield (
            len(batch),
            ours,
            theirs,
            theirs / ours,
            float(np.sum(describe(batch) * exact) / np.sum(exact**2)),
        )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    print_table(
        ["Pictures", "fovsim, CPU-ms each", "PyTorch", "Times as fast", "Cosine of the features"], rows()
    )
