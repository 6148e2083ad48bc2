"""Features through Python, their env and their command: cold and warm, at the usual size and ten times it.

    python -m benchmarks.features [--warm] [WORD ...]

Every run is a new process, timed from the shell to its exit. A cold one has empty caches of kernels, decoded
files and models, and the warm one follows it. With words, only the features whose names hold one are timed.
It needs FOVSIM_DATA, and the extras `rl`, `learned` and `dynamixel`.
"""

import argparse
import shutil
import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from benchmarks.commands import FOVSIM, empty_caches, run
from benchmarks.large_inputs import write_inputs
from benchmarks.large_scenes import scanned_building
from benchmarks.learning import EXAMPLES
from benchmarks.measure import data_folder, print_table
from hw_bridge.cli.bring_up import RIGS

EPISODES = """
import gymnasium as gym
from fovsim.experiments.agents import load_agent
agent = load_agent({agent!r})
env = gym.make(agent.env_id, **agent.env_kwargs | dict({options}))
for seed in range({count}):
    observation, ends = env.reset(seed=seed)[0], ()
    agent.reset(seed)
    while not any(ends):
        observation, _, *ends, _ = env.step(agent.act(observation))
env.close()
"""
BATCH = """
import gymnasium as gym, fovsim
envs = gym.make_vec({name!r}, {count})
envs.reset(seed=0)
for _ in range(100):
    envs.step(envs.action_space.sample())
"""
FRAMES = """
import fovsim
with fovsim.open_head({!r}) as head:
    for _ in range(10):
        head.grab("left"), head.grab("tele")
"""
TRAINING = """
from pathlib import Path
from fovsim.envs.training.examples import train_recognizer
from fovsim.vision import Recognizer
meshes = {{path.parent.name: [path] for path in Path("meshes{count}").glob("*/*.obj")}}
train_recognizer(meshes, Recognizer(features={features!r}))
"""
NAMING = """
from pathlib import Path
from fovsim.vision import Recognizer
Recognizer.load("{features}2.npz").recognize(sorted(Path("crops{count}").iterdir()))
"""
STUDY = "from fovsim.experiments.trials import run_trials; run_trials({}, range({}), 'out')"
VERIFYING = "from fovsim.vision import SiftVerifier; SiftVerifier('sign.png').verify({!r})"


def python(program):
    return [sys.executable, "-c", program]


def command(words):
    return [FOVSIM, *words.split()]


def episodes(agent, options, count=1):
    return python(EPISODES.format(agent=agent, options=options, count=count))


def picture(name):
    return {
        "Python": python(VERIFYING.format(name)),
        "Env": episodes("predictive", f"scenario={name!r}, target='sign.png'"),
        "Command": command(f"search {name} --target sign.png --out out"),
    }


def building(name):
    return {
        "Python": python(FRAMES.format(name)),
        "Env": episodes("predictive", f"scenario={name!r}, target='sign.png'"),
        "Command": command(f"search {name} --target sign.png --out out"),
    }


def study(scenario, agent):
    return lambda count: {
        "Python": python(STUDY.format(f"{scenario!r}, {agent!r}", count)),
        "Env": episodes(agent, f"scenario={scenario!r}", count),
        "Command": command(f"trials {scenario} --agent {agent} --seeds 0:{count} --out out"),
    }


def batch(name):
    return lambda count: {"Env": python(BATCH.format(name=f"fovsim/{name}", count=count))}


def training(features):
    return lambda count: {
        "Python": python(TRAINING.format(features=features, count=count)),
        "Command": command(f"train meshes{count} --features {features} --out {features}{count}.npz --force"),
    }


def naming(features):
    return lambda count: {
        "Python": python(NAMING.format(features=features, count=count)),
        "Command": command(f"recognize {features}2.npz crops{count}"),
    }


def mesh_in(name):
    return {
        "Env": episodes("recognize", f"scenario={name!r}, target='meshes2/0/textured.obj'"),
        "Command": command(f"search {name} --target meshes2/0/textured.obj --out out"),
    }


def emulated(kind):
    return lambda name: {
        "Env": episodes("predictive", f"scenario={name!r}, head='{kind}.yaml'"),
        "Command": command(f"search {name} --head {kind}.yaml --out out"),
    }


FEATURES = {
    "A sign in a photograph, 1.2 / 12 megapixels": (picture, "medium.jpg", "large.jpg"),
    "A sign in a panorama, 3 / 32 megapixels": (picture, "around2500.jpg", "around8000.jpg"),
    "A scanned building, 0.1 / 1 million triangles": (building, "scan100000.ply", "scan1000000.ply"),
    "`field_rooms`, 1 / 10 episodes": (study("field_rooms", "predictive"), 1, 10),
    "`Find-v0`, 5 / 50 episodes": (study("find_test_rooms", "spotter"), 5, 50),
    "`Track-v0`, 1 / 10 episodes": (study("track_test_rooms", "follower"), 1, 10),
    "A saved recurrent policy, 5 / 50 episodes": (study("find_test_rooms", "find.onnx"), 5, 50),
    "100 steps of 256 / 2,560 native envs": (batch("Find-v0"), 256, 2560),
    "Training on 2 / 20 meshes": (training("hmax"), 2, 20),
    "Naming 10 / 100 pictures": (naming("hmax"), 10, 100),
    "Training `dinov2` on 2 / 20 meshes": (training("dinov2"), 2, 20),
    "Naming 10 / 100 pictures with `dinov2`": (naming("dinov2"), 10, 100),
    "A mesh in a photograph, 1.2 / 12 megapixels": (mesh_in, "medium.jpg", "large.jpg"),
    "An emulated VISCA camera, 2 / 20 signs": (emulated("visca"), "signs2.yaml", "signs20.yaml"),
    "Emulated Dynamixel servos, 2 / 20 signs": (emulated("dynamixel"), "signs2.yaml", "signs20.yaml"),
}


def write_more_inputs(folder):
    data, large = data_folder(), cv2.imread(str(folder / "large.jpg"))
    cv2.imwrite(str(folder / "medium.jpg"), cv2.resize(large, (1280, 960), interpolation=cv2.INTER_AREA))
    around = cv2.resize(cv2.imread(str(min(data.glob("panoramas/*.jpg")))), (8000, 4000))
    around[1950:2048, 4500:4640] = cv2.resize(cv2.imread(str(folder / "sign.png")), (140, 98))
    for width in (2500, 8000):
        shrunk = cv2.resize(around, (width, width // 2), interpolation=cv2.INTER_AREA)
        cv2.imwrite(str(folder / f"around{width}.jpg"), shrunk)
    for triangles in (100_000, 1_000_000):
        scanned_building(folder / f"scan{triangles}.ply", triangles, 2, 5.0)
    for count in (2, 20):
        target = f"{{count: {count}, placement: anywhere}}"
        (folder / f"signs{count}.yaml").write_text(f"extends: exit_signs\ntarget: {target}\n")
        for number, mesh in enumerate(islice(cycle(sorted(data.glob("ycb/meshes/*"))), count)):
            shutil.copytree(mesh, folder / f"meshes{count}" / str(number))
    for count in (10, 100):
        (folder / f"crops{count}").mkdir()
        for number, photo in enumerate(islice(cycle(sorted(data.glob("ycb/photos/*.jpg"))), count)):
            shutil.copy(photo, folder / f"crops{count}" / f"{number}.jpg")
    for kind in ("visca", "dynamixel"):
        rig = f"extends: {RIGS / kind}.yaml\ndriver: emulated\nbase: {{speed_deg: 18}}\n"
        (folder / f"{kind}.yaml").write_text(rig)
    run([sys.executable, str(EXAMPLES / "recurrent_ppo.py"), "find", "find.onnx", "--steps", "40000"], folder)


def cold_and_warm(words, folder, skips_cold):
    with TemporaryDirectory() as caches:
        seconds = []
        for _ in range(2):
            shutil.rmtree(folder / "out", ignore_errors=True)
            seconds.append(run(words, folder, **({} if skips_cold else empty_caches(Path(caches)))))
    return "–" if skips_cold else f"{seconds[0]:.0f}", f"{seconds[1]:.1f}"


def rows(folder, chosen, skips_cold):
    for name, (interfaces, *sizes) in FEATURES.items():
        if not chosen or any(word in name for word in chosen):
            cells = dict.fromkeys(("Python", "Env", "Command"), "")
            for interface in interfaces(sizes[0]):
                times = [cold_and_warm(interfaces(size)[interface], folder, skips_cold) for size in sizes]
                cold, warm = map(" / ".join, zip(*times, strict=True))
                cells[interface] = warm if skips_cold else f"{warm} ({cold})"
            yield name, *cells.values()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--warm", action="store_true", help="keep the caches")
    args = parser.parse_args()
    with TemporaryDirectory() as name:
        write_inputs(Path(name))
        write_more_inputs(Path(name))
        header = "Seconds, warm (cold)", "Python", "Env", "Command"
        print_table(header, rows(Path(name), args.words, args.warm))
