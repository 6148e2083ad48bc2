"""Choosing the prototypes that S2 compares templates with."""

import numpy as np

from fovsim.vision.gpu.runtime import namespace, to_host
from fovsim.vision.hmax.model import Bands, Dictionary, Hmax, steps_for

CANDIDATES_PER_PLACE = 5
LARGEST_CORRELATION = 0.95
IMAGES_FOR_SHARPNESS = 16


def learn_dictionary(
    hmax: Hmax, images: list[Bands], classes: np.ndarray, rng: np.random.Generator
) -> Dictionary:
    """A random dictionary for the classic model, else each class's most significant templates.

    `images` holds each training image's C1 bands, on either device, and `classes` its class number.
    """
    prototypes, sharpness = [], np.ones(len(hmax.sides), np.float32)
    for index, side in enumerate(hmax.sides):
        count = hmax.prototypes_per_side * (1 if hmax.classic else CANDIDATES_PER_PLACE)
        drawn, sources = _draw(hmax, images, side, count, rng)
        if hmax.classic:
            distances = _distances(hmax, images[:: 1 + len(images) // IMAGES_FOR_SHARPNESS], side, drawn)
            sharpness[index] = 1 / max(np.median(distances), 1e-6)
        else:
            responses = 1 - _distances(hmax, images, side, drawn)
            # A template matches its own image perfectly, which says nothing about its class.
            responses[sources, np.arange(count)] = np.partition(responses, -2, axis=0)[-2]
            drawn = drawn[:, most_significant(responses, classes, classes[sources], hmax.prototypes_per_side)]
        prototypes.append(np.ascontiguousarray(drawn))
    return Dictionary(prototypes, sharpness)


def most_significant(responses: np.ndarray, classes: np.ndarray, owners: np.ndarray, count: int) -> list[int]:
    """Up to `count` columns of `responses` (images, candidates); `owners` is each candidate's class.

    Significance is (own-class mean − other-class mean)/pooled deviation. Classes take turns to pick their
    best candidate, passing over any whose responses correlate above 0.95 with one already picked.
    """
    own = classes[:, None] == owners
    gap = responses.mean(axis=0, where=own) - responses.mean(axis=0, where=~own)
    spread = np.sqrt((responses.var(axis=0, where=own) + responses.var(axis=0, where=~own)) / 2)
    ranked = np.argsort(-gap / (spread + 1e-6), kind="stable")
    queues = [iter(ranked[owners[ranked] == owner]) for owner in np.unique(owners)]
    standard = (responses - responses.mean(axis=0)) / (responses.std(axis=0) + 1e-9)
    redundant = np.zeros(len(owners), bool)
    picked: list[int] = []
    while queues and len(picked) < count:
        queue = queues.pop(0)
        best = next((int(candidate) for candidate in queue if not redundant[candidate]), None)
        if best is not None:
            picked.append(best)
            redundant |= standard[:, best] @ standard / len(standard) > LARGEST_CORRELATION
            queues.append(queue)
    return picked


def _draw(
    hmax: Hmax, images: list[Bands], side: int, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """(values, count) templates, spread evenly over the images, and the image that each came from."""
    sources = np.resize(rng.permutation(len(images)), count)
    drawn = np.zeros((side**2 * hmax.channels, count), np.float32)  # a blank image leaves blank templates
    for source in np.unique(sources):
        templates = steps_for(images[source].maps).listed(hmax.templates(images[source], side))
        if len(templates):
            places = np.flatnonzero(sources == source)
            rows = namespace(templates).asarray(rng.integers(len(templates), size=len(places)))
            drawn[:, places] = to_host(templates[rows]).T
    return drawn, sources


def _distances(hmax: Hmax, images: list[Bands], side: int, prototypes: np.ndarray) -> np.ndarray:
    xp = namespace(images[0].maps)
    columns = xp.asarray(prototypes)
    return to_host(xp.stack([hmax.distances(hmax.templates(bands, side), columns) for bands in images]))
