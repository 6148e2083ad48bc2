"""CPU time of each env's calls and of each observation, with the usual cameras and with large ones.

python -m benchmarks.envs_sizes

The first row's first `make` also holds the imports, and its first reset the loading of kernels and assets.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial

import cv2
import gymnasium as gym
import numpy as np
from sklearn.dummy import DummyClassifier

import fovsim  # noqa: F401
from benchmarks.measure import print_table

SIZES = {"640×480 to 128×96": ((640, 480), (128, 96)), "1280×960 to 640×480": ((1280, 960), (640, 480))}
KEYS = ("left", "tele", "saliency", "depth", "log_polar", "visited", "candidates")
STEPS = 10
SACCADE = np.float32([0.05, 0, -0.75])
NO_RECOGNIZER = DummyClassifier().fit([0, 0], ["mug", "background"])


def milliseconds(work: Callable[[], object], rounds: int = 1) -> float:
    times = []
    for _ in range(rounds):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


def make(name: str, size: str, **options: object) -> gym.Env:
    camera, resolution = SIZES[size]
    room = {
        "extends": "exit_signs",
        "rig": {eye: {"resolution": camera} for eye in ("left", "right", "tele")},
    }
    if name == "Recognize-v0":
        room["extends"], options["recognizer"] = "objects", NO_RECOGNIZER
    return gym.make(f"fovsim/{name}", scenario=room, resolution=resolution, **options)


def calls(name: str, size: str) -> list[float]:
    makes = [milliseconds(lambda: make(name, size).close()) for _ in range(2)]
    with make(name, size) as env:
        resets = milliseconds(partial(env.reset, seed=0)), milliseconds(env.reset, 5)
        env.reset(seed=0)
        return [*makes, *resets, milliseconds(lambda: [env.step(action(env)) for _ in range(STEPS)]) / STEPS]


def action(env: gym.Env) -> object:
    """A saccade; or else the best candidate, and without one a turn."""
    bare = env.unwrapped
    if isinstance(bare.action_space, gym.spaces.Box):
        return SACCADE
    return 0 if bare.action_masks()[0] else bare.choices - 2


def step_with(key: str, size: str) -> float:
    with make("Gaze-v0", size, observations=[key]) as env:
        env.reset(seed=0)
        return milliseconds(partial(env.step, SACCADE), 5)


def main() -> None:
    cv2.setNumThreads(1)
    names = ("Search-v0", "Gaze-v0", "Recognize-v0")
    header = ("Env", "Cameras to pictures", "First make, ms", "Make", "First reset", "Reset", "Step")
    print_table(header, [(name, size, *calls(name, size)) for name in names for size in SIZES])
    rows = [(size, *(step_with(key, size) for key in KEYS)) for size in SIZES]
    print_table(("`Gaze-v0` saccade with one key, ms", *KEYS), rows)


if __name__ == "__main__":
    main()
