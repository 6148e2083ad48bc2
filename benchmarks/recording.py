"""Recording and replay, beside rosbags' own writer and reader on the same frames.

    python -m benchmarks.recording

The frames are the simulator's, rendered beforehand. Files go to the temporary folder, through the page cache.
"""

import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rosbags import rosbag2
from rosbags.typesys import Stores, get_typestore

import fovsim
from benchmarks.measure import print_table, side_by_side
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.head import Frame, Rig
from hw_bridge.recording.recorder import Recorder
from hw_bridge.recording.replay import Recording

FRAMES, ROUNDS = 60, 7
IMAGE = "sensor_msgs/msg/Image"
STORE = get_typestore(Stores.ROS2_JAZZY)


class Slides:
    """As much of a head as a recorder of grabs needs."""

    def __init__(self, rig: Rig, frames: list[Frame]) -> None:
        self.rig, self._frames = rig, iter(frames)

    def grab(self, *_: object) -> Frame:
        return next(self._frames)

    def now(self) -> float:
        return 0.0


def record(rig: Rig, frames: list[Frame], path: Path) -> None:
    head = Recorder(Slides(rig, frames), path, overwrite=True)
    for _ in frames:
        head.grab("tele")
    head.finish()


def replay(path: Path, size: tuple[int, int]) -> np.ndarray:
    head = Recording(path).reset()
    for _ in range(FRAMES):
        image = head.grab("tele", size).image
    return image


def write_plainly(frames: list[Frame], folder: Path) -> None:
    """Images alone, with no checksums and no flushing."""
    shutil.rmtree(folder, ignore_errors=True)
    types = STORE.types
    with rosbag2.Writer(folder, version=9, storage_plugin=rosbag2.StoragePlugin.MCAP) as writer:
        connection = writer.add_connection("/image_raw", IMAGE, typestore=STORE)
        for number, frame in enumerate(frames):
            header = types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](number, 0), "tele")
            width, height = frame.camera.size
            image = types[IMAGE](header, height, width, "rgb8", 0, 3 * width, frame.image.ravel())
            writer.write(connection, number * 10**9, STORE.serialize_cdr(image, IMAGE))


def read_plainly(folder: Path) -> np.ndarray:
    with rosbag2.Reader(folder) as reader:
        for _, _, data in reader.messages():
            message = STORE.deserialize_cdr(data, IMAGE)
            image = message.data.reshape(message.height, message.width, 3).copy()
    return image


def contenders(size: tuple[int, int], folder: Path) -> dict[str, Callable[[], object]]:
    with fovsim.open_head() as head:
        slides = [head.grab("left", size) for _ in range(4)]
    frames = [replace(slides[number % 4], time=number / 30) for number in range(FRAMES)]
    return {
        "Record": partial(record, head.rig, frames, folder / "frames.mcap"),
        "rosbags writer": partial(write_plainly, frames, folder / "plain"),
        "Replay": partial(replay, folder / "frames.mcap", size),
        "rosbags reader": partial(read_plainly, folder / "plain"),
    }


def search(path: Path, record: bool = False, replay: bool = False) -> None:
    agent = load_agent("predictive")
    with make_env(agent, head=path if replay else None) as env:
        if record:
            env.record_to(path, overwrite=True)
        run_episode(env, agent, 0)


def main() -> None:
    with TemporaryDirectory() as name:
        folder, rows = Path(name), []
        for size in ((640, 480), (1280, 960)):
            calls = contenders(size, folder)
            times = side_by_side(calls, ROUNDS)
            assert np.array_equal(calls["Replay"](), calls["rosbags reader"]())
            megabytes = (folder / "frames.mcap").stat().st_size / FRAMES / 1e6
            rows.append(["{}×{}".format(*size), *(time / FRAMES for time in times.values()), megabytes])
        print_table(["Milliseconds a frame", *times, "MB a frame"], rows)

        path = folder / "search.mcap"
        ways = {"Simulated": {}, "Recorded": {"record": True}, "Replayed": {"replay": True}}
        times = side_by_side({way: partial(search, path, **how) for way, how in ways.items()}, ROUNDS)
        row = ["exit_signs, seed 0", *(round(time) for time in times.values()), path.stat().st_size / 1e6]
        print_table(["Milliseconds a search", *times, "MB"], [row])


if __name__ == "__main__":
    main()
