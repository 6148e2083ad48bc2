"""Seeded jams and hang-ups between a loopback camera and the real network driver, in real time.

python -m benchmarks.hardware_streams [--grabs 60]
"""

import argparse
import random
import time
from collections import Counter
from contextlib import closing
from threading import Timer

from benchmarks.measure import print_table
from benchmarks.stream_server import SIZE, StreamServer, number_in
from fovsim.head import HeadError
from hw_bridge.cameras.device import Stream
from hw_bridge.cameras.network.camera import NetworkCamera
from hw_bridge.cameras.opencv import OPENING_SECONDS, OpenCvSettings
from hw_bridge.clock import Clock

OUTCOMES = ("Fresh", "Clear error", "Stale", "Hang")


def run(scheme: str, grabs: int) -> Counter[str]:
    draw, counts = random.Random(0), Counter[str]()
    with closing(StreamServer(scheme, "password")) as server:
        settings = OpenCvSettings(driver="opencv", device=server.url, latency_seconds=0.3)
        with closing(NetworkCamera(settings, Stream("tele", SIZE, 30), Clock())) as camera:
            for _ in range(grabs):
                if draw.random() < 0.2:
                    Timer(draw.uniform(0, 1), server.hang_up).start()
                else:
                    server.held_until = time.monotonic() + draw.uniform(0, draw.choice((1, 3)))
                time.sleep(draw.uniform(0, 0.8))
                asked = time.monotonic()
                try:
                    is_fresh = server.exposed[number_in(camera.grab()[0].rgb())] > asked
                    counts["Fresh" if is_fresh else "Stale"] += 1
                except HeadError:
                    counts["Clear error"] += 1
                counts["Hang"] += time.monotonic() - asked > OPENING_SECONDS + 2 * settings.timeout_seconds
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grabs", type=int, default=60)
    grabs = parser.parse_args().grabs
    counts = {scheme: run(scheme, grabs) for scheme in ("rtsp", "http")}
    print_table(("Stream", *OUTCOMES), [(name, *map(c.__getitem__, OUTCOMES)) for name, c in counts.items()])


if __name__ == "__main__":
    main()
