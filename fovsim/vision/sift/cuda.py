"""Frames under search on the GPU: one upload, one graph, and one download of the pairs."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fovsim.vision.core.arrays import Array, launch
from fovsim.vision.core.cuda.kernels import Kernels, blocks
from fovsim.vision.core.cuda.runtime import cupy, per_device
from fovsim.vision.sift.cpu import LAYERS
from fovsim.vision.sift.cuda_layout import Layout, filters
from fovsim.vision.sift.features import FULL_FRAME_PIXELS, TILE
from fovsim.vision.sift.matching import Matcher, Pairs, Regions, SearchedImage

# As in the kernels
THREADS, KEYPOINTS_PER_BLOCK = 256, 8
EXTREMUM_WORDS, KEYPOINT_WORDS, PAIR_WORDS, COUNTERS = 6, 7, 11, 2
MOST_BLOCKS = 2048  # of a kernel whose blocks share out a list
# What the lists hold with `room` = 1: about twice what a cluttered photograph needs
EXTREMA_PER_TILE, PIXELS_PER_KEYPOINT, KEYPOINTS_PER_PAIR = 256, 32, 4

_scale_space, _extrema = Kernels("sift_scale_space.cu"), Kernels("sift_extrema.cu")
_describe, _match = Kernels("sift_describe.cu"), Kernels("sift_match.cu")

layout_of = lru_cache(64)(Layout)


class Keypoints(NamedTuple):
    """A row for each frame. The lists are in no order, and sift.cuh describes their words."""

    counters: Array
    keypoints: Array
    descriptors: Array


def extract(pixels: Array, regions: Regions, room: int) -> tuple[Array, Keypoints]:
    """Grey levels and features of contiguous (n, h, w, 1 or 3) frames. `room` multiplies the lists."""
    count, height, width, _ = pixels.shape
    layout, table = layout_of((height, width), regions), _octave_table((height, width), regions)
    method, tiles, cp = layout.method, layout.tiles, cupy()
    if method.quota:
        describers = tiles * method.quota
        tile_capacity, capacity = room * EXTREMA_PER_TILE, room * 2 * describers
    else:
        tile_capacity = capacity = room * blocks(min(height * width, FULL_FRAME_PIXELS), PIXELS_PER_KEYPOINT)
        describers = min(capacity, MOST_BLOCKS)
    found = Keypoints(
        cp.zeros((count, COUNTERS + tiles), np.int32),
        cp.empty((count, capacity, KEYPOINT_WORDS), np.float32),
        cp.empty((count, capacity, 128), np.float32),
    )
    extrema = cp.empty((count, tiles, tile_capacity, EXTREMUM_WORDS), np.float32)
    grey, space = _gaussian_stacks(pixels, layout, table)
    octaves = space, layout.floats, table
    search = len(table), regions is None, method.threshold, method.border, TILE, tiles, tile_capacity
    _extrema.find_extrema((layout.scan_blocks, 1, count), THREADS, *octaves, *search, found.counters, extrema)
    choice = extrema, tiles, tile_capacity, method.quota, method.base_sigma, method.most_orientations
    _describe.describe_extrema((describers, 1, count), THREADS, *octaves, *choice, *found, capacity)
    return grey, found


def pair(found: Keypoints, matcher: Matcher) -> Array:
    """(n, 1 + capacity, PAIR_WORDS): for each frame a header and a list, as in sift_match.cu."""
    count, capacity, _ = found.keypoints.shape
    pair_capacity = capacity if matcher.max_ratio > 1 else blocks(capacity, KEYPOINTS_PER_PAIR)
    pairs = cupy().zeros((count, 1 + pair_capacity, PAIR_WORDS), np.float32)
    basis, descriptors, places, inverse_axes = _sample(matcher)
    image = found.counters, found.counters.shape[1], found.keypoints, found.descriptors, capacity
    sample = basis, descriptors, *descriptors.shape, places, inverse_axes, matcher.max_ratio
    grid = min(blocks(capacity, KEYPOINTS_PER_BLOCK), MOST_BLOCKS), 1, count
    _match.pair_keypoints(grid, THREADS, *image, *sample, pairs, pair_capacity)
    return pairs


def _gaussian_stacks(pixels: Array, layout: Layout, table: Array) -> tuple[Array, Array]:
    count, height, width, channels = pixels.shape
    grey = cupy().empty((count, height, width, 1), np.uint8)
    space = cupy().empty((count, layout.floats), np.float32)
    grid = blocks(height * width, THREADS), 1, count
    _scale_space.load_grey(grid, THREADS, pixels, channels, height * width, grey, space, layout.floats)
    for kernel, size, arguments in layout.resamplings:
        grid = blocks(size, THREADS), 1, count
        getattr(_scale_space, kernel)(grid, THREADS, space, layout.floats, *arguments)
    for first_block, block_count, choice in layout.blurrings:
        grid = block_count, LAYERS + 3, count
        _scale_space.blur(
            grid, THREADS, space, layout.floats, table, len(table), first_block, _filters(choice)
        )
    return grey, space


@per_device
def _octave_table(shape: tuple[int, int], regions: Regions) -> Array:
    return cupy().asarray(layout_of(shape, regions).table)


@per_device
def _filters(choice: int) -> Array:
    return cupy().asarray(filters()[choice])


@per_device
def _sample(matcher: Matcher) -> list[Array]:
    arrays = matcher.basis, matcher.descriptors, matcher.places, matcher.inverse_axes
    return [
        None if each is None else cupy().asarray(np.ascontiguousarray(each, np.float32)) for each in arrays
    ]


GRAPH_FLOATS = 50_000_000  # of scale space: a graph keeps its memory, and larger work gains little from one
CHUNK_FLOATS, CHUNK_FRAMES = 200_000_000, 256
GROWTH = 4


class DeviceFrame:
    def __init__(self, grey: Array) -> None:
        """`grey` is (1, h, w, 1) on the GPU."""
        self._grey, self.shape = grey, grey.shape[1:3]

    def pairs(self, matcher: Matcher, regions: Regions, room: int = 1) -> Pairs:
        """Without a graph, because a closer look has a new shape every time."""
        while (pairs := _unpacked(_run(self._grey, matcher, regions, room)[1].get()[0])) is None:
            room *= GROWTH
        return pairs


def first_looks(pixels: Array, matcher: Matcher, regions: Regions) -> Iterator[tuple[SearchedImage, Pairs]]:
    """Each frame of a batch, with its pairs. (n, h, w, 1) on the host, or (n, h, w, 1 or 3) on the GPU."""
    floats = layout_of(pixels.shape[1:3], regions).floats
    step = min(max(CHUNK_FLOATS // floats, 1), CHUNK_FRAMES)
    for start in range(0, len(pixels), step):
        chunk = pixels[start : start + step]
        greys, lists = launch(_run, chunk, matcher, regions, replay=len(chunk) * floats <= GRAPH_FLOATS)
        for index, rows in enumerate(lists.get()):
            frame, pairs = DeviceFrame(greys[index : index + 1]), _unpacked(rows)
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
