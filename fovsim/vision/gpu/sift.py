"""Frames under search on the GPU: one upload, one graph, and one download of the pairs."""

from collections.abc import Iterator

import numpy as np

from fovsim.vision.frames import Array, launch
from fovsim.vision.gpu.runtime import to_host
from fovsim.vision.gpu.sift_launches import extract, layout_of, pair
from fovsim.vision.homography import resize
from fovsim.vision.pyramid import Region
from fovsim.vision.sift_frame import Frame, Regions
from fovsim.vision.sift_matching import Matcher, Pairs

GRAPH_FLOATS = 50_000_000  # of scale space: a graph keeps its memory, and larger work gains little from one
CHUNK_FLOATS, CHUNK_FRAMES = 200_000_000, 256
GROWTH = 4


class DeviceFrame:
    def __init__(self, grey: Array, given: Array) -> None:
        """`grey` is (1, h, w, 1) on the GPU. `given` is the same, on the host if it came from there."""
        self._grey, self._given, self.shape = grey, given, grey.shape[1:3]

    def cut(self, region: Region) -> np.ndarray:
        pixels = to_host(self._given[0, ..., 0][region.slices(2**region.halvings)])
        for _ in range(region.halvings):
            pixels = resize(pixels, 0.5, 0.5)[0]
        return pixels

    def pairs(self, matcher: Matcher, regions: Regions, room: int = 1) -> Pairs:
        """Without a graph, because a closer look has a new shape every time."""
        while (pairs := _unpacked(_run(self._grey, matcher, regions, room)[1].get()[0])) is None:
            room *= GROWTH
        return pairs


def first_looks(pixels: Array, matcher: Matcher, regions: Regions) -> Iterator[tuple[Frame, Pairs]]:
    """Each frame of a batch, with its pairs. (n, h, w, 1) on the host, or (n, h, w, 1 or 3) on the GPU."""
    floats = layout_of(pixels.shape[1:3], regions).floats
    step = min(max(CHUNK_FLOATS // floats, 1), CHUNK_FRAMES)
    for start in range(0, len(pixels), step):
        chunk = pixels[start : start + step]
        greys, lists = launch(_run, chunk, matcher, regions, replay=len(chunk) * floats <= GRAPH_FLOATS)
        given = chunk if isinstance(chunk, np.ndarray) else greys
        for index, rows in enumerate(lists.get()):
            frame, pairs = DeviceFrame(greys[index : index + 1], given[index : index + 1]), _unpacked(rows)
            yield frame, frame.pairs(matcher, regions, GROWTH) if pairs is None else pairs


def _run(pixels: Array, matcher: Matcher, regions: Regions, room: int = 1) -> tuple[Array, Array]:
    grey, found = extract(pixels, regions, room)
    return grey, pair(found, matcher)


def _unpacked(rows: np.ndarray) -> Pairs | None:
    """One frame's pairs in the order of their keys, or None if a list was too short for them."""
    words = rows.view(np.uint32)
    overflowed, count = words[0, :2].tolist()
    if overflowed:
        return None
    # Two extrema that move to one cell give the same keypoint, and the same key.
    _, order = np.unique(words[1 : 1 + count, 0], return_index=True)
    values = rows.take(order + 1, axis=0)
    columns = values[:, 1:3], values[:, 3:5], values[:, 5:9].reshape(-1, 2, 2), values[:, 9], values[:, 10]
    return Pairs(*(column.astype(float) for column in columns))
