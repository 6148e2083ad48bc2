"""The papers' speeds and speed ratios, on one core of this machine."""

import time
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from fovsim.reproduction.findings import Finding, Section, Setup
from fovsim.reproduction.images import target_view, wide_views
from fovsim.vision.core.masked_image import whole_view
from fovsim.vision.hmax import gabors, layers, primitives
from fovsim.vision.hmax.model import PRESETS, SAMPLES, informative, sample_templates
from fovsim.vision.itti_koch.model import IttiKoch
from fovsim.vision.sift.verifier import SiftVerifier

_NO_GPU = "GPU not measured. One CPU core: "


def measure(setup: Setup) -> Section:
    wide, (tele, sample) = wide_views(range(1))[0], target_view()
    hmax, scales = PRESETS["modified"], range(len(gabors.SIDES))
    view = whole_view(wide, None, hmax.size)
    grey, bands = cv2.cvtColor(view.rgb, cv2.COLOR_RGB2GRAY), hmax.c1(view)
    templates = [sample_templates(bands, side, SAMPLES) for side in hmax.sides]
    prototypes = [sample_templates(bands, side, hmax.prototypes_per_side) for side in hmax.sides]
    columns = [np.ascontiguousarray(each.T) for each in prototypes]
    round_kernels = [gabors.round_gabor(scale) for scale in scales]

    def dense_s1(scale: int) -> np.ndarray:
        response = abs(primitives.filter_dense(grey, round_kernels[scale]))
        return response / primitives.window_norm(grey, gabors.SIDES[scale])

    work: dict[str, Callable[[], object]] = {
        "Itti-Koch, 640×480": partial(IttiKoch("paper"), wide),
        "SIFT extraction and matching, 640×480": partial(SiftVerifier(sample, "paper").verify, tele),
        "S1, 64 oriented filters, 320×240": lambda: [layers.oriented_s1(grey, scale) for scale in scales],
        "S1, 16 round filters, not separated": lambda: [dense_s1(scale) for scale in scales],
        "S1, 16 round filters, rank 3": lambda: [layers.round_s1(grey, scale) for scale in scales],
        "Rejection by entropy": lambda: [informative(each, "entropy") for each in templates],
        "Rejection by range": lambda: [informative(each, "range") for each in templates],
        "S2, Gaussian, as a matrix product": lambda: list(
            map(primitives.nearest_squared_l2, templates, prototypes)
        ),
        "S2, L1": lambda: list(map(primitives.nearest_l1, templates, columns)),
    }
    rounds = 5 * setup.runs
    quartiles = {name: _quartiles(call, rounds) for name, call in work.items()}
    saliency, sift, oriented, dense, separated, entropy, span, gaussian, l1 = (
        q[1] for q in quartiles.values()
    )
    findings = [
        Finding(
            "Saliency, 640×480",
            "94.2 fps on one GPU; 3.196 ms on four, 8× a CPU",
            f"{_NO_GPU}{saliency:.1f} ms",
        ),
        Finding("SIFT", "33 Hz on a GPU, up to 26× a CPU", f"{_NO_GPU}{1000 / sift:.0f} Hz"),
        Finding(
            "S1, 16 filters against 64",
            "under 16 ms on a GPU against 256 ms on a CPU: 16×",
            f"{_NO_GPU}{separated:.1f} against {oriented:.0f} ms: {oriented / separated:.1f}×, "
            f"of which {oriented / dense:.1f}× from the filter count",
        ),
        Finding(
            "Range instead of entropy", "1.5× as fast", f"{entropy / span:.1f}× as fast, for that step alone"
        ),
        Finding("L1 instead of the Gaussian", "2× as fast", f"{gaussian / l1:.2f}× as fast"),
    ]
    rows = [
        [name, f"{median:.3g} ({low:.3g} to {high:.3g})"] for name, (low, median, high) in quartiles.items()
    ]
    method = f"Processor time of one thread, over {rounds} calls after a warm-up."
    return Section("Speeds", method, findings, quartiles, [["Work", "Median ms (quartiles)"], *rows])


def _quartiles(call: Callable[[], object], rounds: int) -> list[float]:
    """Milliseconds of processor time, which other programs hardly disturb."""
    times = []
    for _ in range(rounds + 1):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return (1000 * np.percentile(times[1:], [25, 50, 75])).tolist()
