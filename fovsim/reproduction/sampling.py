"""What random sampling does to STC: its stability (Holzbach and Cheng's fig. 4) and rate control (fig. 5)."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from fovsim.experiments.trials.statistics import mean
from fovsim.reproduction.findings import Finding, Section, Setup, stated
from fovsim.reproduction.images import wide_views
from fovsim.vision.saliency_map import peak
from fovsim.vision.stc.model import STC

COUNTS = (25, 50, 100, 200, 400, 800)
RATE, PHASE_SECONDS = 15, 3
_BUSY = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"


def deviations(images: Sequence[np.ndarray], profile: str, templates: int) -> np.ndarray:
    """How far two runs on each image lie apart, shape (images, 3).

    The L1 distance of unit-sum maps; the mean difference of unit-peak maps; the peaks' distance in diagonals.
    """
    gaps = []
    for index, image in enumerate(images):
        a, b = (STC(2 * index + run, profile, templates=templates)(image) + 1e-12 for run in (0, 1))
        apart = np.hypot(*np.subtract(peak(a), peak(b))) / np.hypot(*a.shape)
        gaps.append((np.abs(a / a.sum() - b / b.sum()).sum(), np.abs(a - b).mean(), apart))
    return np.array(gaps, float)


def stability(setup: Setup) -> Section:
    images = wide_views(range(2 * setup.runs))
    curves = {
        profile: [list(map(mean, deviations(images, profile, count).T)) for count in COUNTS]
        for profile in ("paper", "robust")
    }
    l1, difference, peaks = curves["paper"][COUNTS.index(100)]
    per_pixel = (l1.value or 0) / images[0][..., 0].size
    findings = [
        Finding(
            "Map deviation at 100 templates",
            "0.2·10⁻³%",
            f"{1e5 * per_pixel:.2f}·10⁻³% as L1 of unit-sum maps per pixel; "
            f"{stated(difference, 1, '%')} of the peak",
        ),
        Finding("Peak deviation at 100 templates", "4%", f"{stated(peaks, 0, '%')} of the diagonal"),
        Finding(
            "Both are constant from there on",
            "yes",
            f"at {COUNTS[-1]}: map {stated(curves['paper'][-1][1], 1, '%')}, "
            f"peak {stated(curves['paper'][-1][2], 0, '%')}",
        ),
    ]
    disc = np.random.default_rng(0).normal(128, 8, images[0].shape)
    disc[np.hypot(*(np.indices(disc.shape[:2]).T - (200, 400)).T) < 40] = 200, 30, 30
    alone = mean(deviations([disc.clip(0, 255).astype(np.uint8)] * len(images), "paper", 100)[:, 2])
    table = [
        ["Also", "Measured"],
        ["Peak deviation at 100 templates, one red disc on grey", stated(alone, 1, "%")],
    ]
    method = f"Two runs on each of {len(images)} wide views of simulated rooms. Templates count per size."
    return Section("STC's stability", method, findings, {"counts": COUNTS, "curves": curves}, table)


def run_for(model: STC, image: np.ndarray, seconds: float) -> list[tuple[float, int]]:
    """Each frame's seconds on the wall clock, and its template count."""
    frames, end = [], time.perf_counter() + seconds
    while (start := time.perf_counter()) < end:
        templates = model.templates
        model(image)
        frames.append((time.perf_counter() - start, templates))
    return frames


@contextmanager
def rival_on_this_core() -> Iterator[None]:
    """Linux only: the busy process inherits this one's single core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    with subprocess.Popen([sys.executable, "-c", _BUSY]) as rival:
        try:
            yield
        finally:
            rival.kill()
            os.sched_setaffinity(0, cores)


def rate_control(setup: Setup) -> Section:
    image = wide_views(range(1))[0]
    by_processor = STC(profile="paper", rate=30, clock=time.process_time)
    counts = [(by_processor(image), by_processor.templates)[1] for _ in range(40)][20:]
    low, median, high = np.percentile(counts, [25, 50, 75])

    model = STC(profile="paper", rate=RATE)
    phases = {"alone": run_for(model, image, PHASE_SECONDS)}
    if hasattr(os, "sched_setaffinity"):
        with rival_on_this_core():
            phases["with a busy process on its core"] = run_for(model, image, PHASE_SECONDS)
        phases["alone again"] = run_for(model, image, PHASE_SECONDS)
    settled = {name: np.array(frames[len(frames) // 3 :]) for name, frames in phases.items()}
    rates = "; ".join(f"{1 / frames[:, 0].mean():.1f} Hz {name}" for name, frames in settled.items())
    pairs = [f"{_pairs_within_cut_off(count):.0%} at {count}" for count in (130, 2000)]
    findings = [
        Finding(
            "Templates at 30 Hz, one core",
            "130",
            f"{median:.0f} per size (quartiles {low:.0f} to {high:.0f})",
        ),
        Finding("The same on four cores", "440", "not measured: fovsim's STC uses one thread"),
        Finding("Rate control", f"holds {RATE} Hz", rates),
        Finding(
            "The distance cut-off's cost", "O(n log n)", f"O(n²): of all pairs it keeps {' and '.join(pairs)}"
        ),
    ]
    method = (
        f"640×480. The count at 30 Hz goes by processor time. Rate control goes by the wall clock, "
        f"{PHASE_SECONDS} s to a phase, leaving out each phase's first third of frames."
    )
    return Section("STC's rate control", method, findings, {"rate": RATE, "phases": phases})


def _pairs_within_cut_off(count: int) -> float:
    points = np.random.default_rng(0).random((count, 2)) @ (640, 480j)
    return float((np.abs(points - points[:, None])[np.triu_indices(count, 1)] <= 400).mean())
