"""The envs' speed and memory, beside PyBullet's camera, MuJoCo, pySaliencyMap and OpenCV's SIFT.

python -m benchmarks.envs [gaze] [workers] [search] [reset] [memory] [--peer PATH_TO_pySaliencyMap]

`gaze` needs the PyPI package mujoco and Debian's libosmesa6, `search` needs --peer, and `memory` needs Linux.
"""

import argparse
import math
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

import cv2
import gymnasium as gym
import numpy as np

from benchmarks.envs_peers import bullet_camera, mujoco_camera, opencv_verifier
from benchmarks.measure import print_table, side_by_side
from benchmarks.saliency import load_peer
from fovsim.gaze.codes import Mode
from fovsim.gaze.events import Fixation, Ranking
from fovsim.head import Frame, Pose
from fovsim_agents.ranked import Kalman

SCENARIO, SIZE, BURST = "exit_signs", (128, 96), 20
PIXELS = {"observations": ("left", "tele"), "resolution": SIZE, "max_steps": 10**9}


def saccades(seed: int, steps: int) -> np.ndarray:
    """Random ones, each followed later by its opposite, so that the gaze stays on the walls."""
    out = np.random.default_rng(seed).uniform(-1, 1, (steps // 2, 2)) * (1, 0.15)
    return np.column_stack([[*out, *-out], [Mode.SACCADE.code] * steps]).astype(np.float32)


def gaze() -> None:
    env, runs = gym.make("fovsim/Gaze-v0", scenario=SCENARIO, **PIXELS), []
    for seed in range(3):
        env.reset(seed=seed)
        head, actions, poses = env.unwrapped.search.head, saccades(seed, BURST), []
        for action in actions:
            env.step(action)
            poses.append(head.pose())
        shots = [(head.rig.camera(name).resized(*SIZE), pose) for pose in poses for name in ("left", "tele")]
        peers = {
            "two `getCameraImage` calls": bullet_camera(SCENARIO, seed),
            "MuJoCo on llvmpipe, two pictures": mujoco_camera(env.unwrapped.source.renderer.scene, SIZE),
        }
        contenders = {"`Gaze-v0` step": lambda actions=actions: [env.step(action) for action in actions]}
        for name, draw in peers.items():
            contenders[name] = lambda draw=draw, shots=shots: [draw(*shot) for shot in shots]
        runs.append(side_by_side(contenders, rounds=5))
    times = {name: statistics.mean(run[name] for run in runs) / BURST for name in runs[0]}
    ours = times["`Gaze-v0` step"]
    print_table(
        ("128×96, saccades only", "ms", "Ratio"), [(name, ms, ms / ours) for name, ms in times.items()]
    )


def workers() -> None:
    actions, contenders = saccades(0, 400), {}
    for number in (1, 2):
        envs = gym.make_vec("fovsim/Gaze-v0", number, "async", scenario=SCENARIO, **PIXELS)
        envs.reset(seed=[0] * number)  # the same room and saccades, so that each has the same work
        batches = np.repeat(actions[:, None], number, axis=1)
        contenders[number] = lambda envs=envs, batches=batches: [envs.step(batch)[1] for batch in batches]
    rates = {n: 1000 * n * len(actions) / ms for n, ms in side_by_side(contenders, rounds=9).items()}
    print_table(
        ("Async workers", "Steps/s", "Ratio"), [(n, round(r), r / rates[1]) for n, r in rates.items()]
    )


def search(saliency: Callable[[np.ndarray], object]) -> None:
    """The peer takes each picture that the steps took, maps each new view once, and verifies each attempt."""
    agent = Kalman()
    env = gym.make(agent.env_id, scenario=SCENARIO, **agent.env_kwargs)
    verify, events = opencv_verifier(env.unwrapped.task.sample), []
    env.unwrapped.listeners.append(events.append)

    def play(seed: int) -> tuple[int, float]:
        observation, _ = env.reset(seed=seed)
        events.clear()
        start = time.perf_counter()
        for steps in count(1):
            observation, _, stopped, truncated, _ = env.step(agent.act(observation))
            if stopped or truncated:
                return steps, time.perf_counter() - start
        raise AssertionError

    def replay(draw: Callable, events: list[Ranking | Fixation]) -> float:
        def picture(frame: Frame) -> np.ndarray:
            draw(frame.camera, frame.pose)
            return frame.image  # so that both sides analyse the same pixels

        start, rig = time.perf_counter(), env.unwrapped.search.head.rig
        for view in {event.view for event in events if isinstance(event, Ranking) and event.view.index}:
            saliency(picture(view.left)), picture(view.right)
        for fixation in (event for event in events if isinstance(event, Fixation)):
            for _ in range(fixation.attempts):
                verify(picture(fixation.frame))
            for name in ("left", "right") if fixation.detection else ():  # the pair that gives a find's range
                draw(rig.camera(name), fixation.frame.pose)
        return time.perf_counter() - start

    play(0)
    runs = [(*play(seed), replay(bullet_camera(SCENARIO, seed), events)) for seed in range(5)]
    steps, ours, theirs = np.sum(runs, axis=0)
    header = ("Steps", "`Search-v0` step, ms", "`getCameraImage`, pySaliencyMap and SIFT, ms", "Ratio")
    print_table(header, [(int(steps), 1000 * ours / steps, 1000 * theirs / steps, theirs / ours)])


def reset() -> None:
    envs = {name: gym.make(f"fovsim/{name}", scenario=SCENARIO) for name in ("Gaze-v0", "Search-v0")}
    for seed in range(15):  # loads the meshes and textures
        envs["Gaze-v0"].reset(seed=seed)
    envs["Search-v0"].reset(seed=100)
    simulation, seeds, turns = envs["Gaze-v0"].unwrapped.source, count(1000), count()
    draw, camera = bullet_camera(SCENARIO, 0), simulation.scenario.rig.camera("left")
    contenders = {
        "one 640×480 `getCameraImage`": lambda: draw(camera, Pose(yaw=next(turns) * math.tau / 8)),
        "a new room": lambda: simulation.reset(next(seeds)),
        "`Gaze-v0` reset, with two pictures": envs["Gaze-v0"].reset,
        "`Search-v0` reset, with the first scan": envs["Search-v0"].reset,
    }
    times = side_by_side(contenders, rounds=40)
    peer = next(iter(times.values()))
    print_table(("Reset", "ms", "Share"), [(name, ms, ms / peer) for name, ms in times.items()])


def memory() -> None:
    env, megabytes = gym.make("fovsim/Search-v0", scenario="training_rooms"), {}
    for number in range(1, 2001):
        env.reset(seed=number)
        if number in (200, 2000):
            megabytes[number] = (
                int(Path("/proc/self/status").read_text().split("VmRSS:")[1].split()[0]) / 1024
            )
    growth = f"{megabytes[2000] / megabytes[200] - 1:.1%}"
    print_table(("MiB at reset 200", "At reset 2,000", "Growth"), [(*map(round, megabytes.values()), growth)])


def main() -> None:
    parts: dict[str, Callable[[], None]] = {
        "memory": memory,
        "workers": workers,
        "gaze": gaze,
        "reset": reset,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--peer", type=Path, help="a checkout of akisatok/pySaliencyMap")
    arguments = parser.parse_args()
    if arguments.peer:
        if not (arguments.peer / "pySaliencyMap.py").is_file():
            parser.error(f"{arguments.peer} holds no pySaliencyMap.py")
        parts["search"] = partial(search, load_peer(arguments.peer))
    if not set(arguments.parts) <= set(parts):
        parser.error("choose parts from: gaze, workers, reset, memory and, with --peer, search")
    cv2.setNumThreads(1)
    for name in arguments.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
