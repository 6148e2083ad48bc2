"""Verdicts and whole searches where the sample is another photograph of the thing.

python -m benchmarks.real_signs [pairs] [drawn] [searches]
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.drawn_signs import CHANGES, draw_design
from benchmarks.measure import data_folder, print_table
from benchmarks.snapshots import FAULTS, phone_sample, photograph
from benchmarks.verification import OpenCvSift
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.inputs.images import read_image
from fovsim.vision import SiftVerifier

STATION_SAMPLES = (
    "coffee",
    "disabled",
    "escalator2",
    "gents",
    "information",
    "ladies",
    "lift2",
    "one",
    "ticketdesk",
    "two",
)
CLOSE_DESIGNS = {
    "left": (13, 24, 27),
    "right": (2, 36),
    "both": (19, 21),
    "no arrow": (35,),
}  # model-labelled
FIRST_DRAWN_SEED = 10_000  # tuning used seeds below this


class Photo(NamedTuple):
    name: str
    pixels: np.ndarray
    things: set[str]
    unsure: set[str]
    """Things that it shows only a part of, which count neither way."""


Set = tuple[list[tuple[str, str, np.ndarray]], list[Photo]]
"""The samples, as their photograph's name, their thing and their pixels; and the photographs."""


def rows_of(path: Path) -> list[list[str]]:
    with path.open() as file:
        return list(csv.reader(file))[1:]


def framed(pixels: np.ndarray) -> np.ndarray:
    scale = min(640 / pixels.shape[1], 480 / len(pixels))
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=method)
    return np.pad(pixels, [(0, 480 - len(pixels)), (0, 640 - pixels.shape[1]), (0, 0)], constant_values=128)


def around(pixels: np.ndarray, points: np.ndarray, margin: float) -> tuple[np.ndarray, np.ndarray]:
    """A frame centred on the points, and the half of its size in the photograph."""
    size = (np.ptp(points, axis=0) / (4, 3)).max() * margin * np.array([4, 3])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return framed(cv2.getRectSubPix(pixels, size.astype(int).tolist(), middle.tolist())), size / 2


def station_truth() -> dict[str, list[tuple[str, np.ndarray]]]:
    truth = defaultdict(list)
    for photo, thing, *corners in rows_of(data_folder() / "station_signs/truth.csv"):
        truth[photo].append((thing, np.array(corners, float).reshape(4, 2)))
    return truth


def station_set() -> Set:
    folder, photos = data_folder() / "station_signs", []
    for name, signs in station_truth().items():
        pixels = read_image(folder / "photos" / name)
        for thing, corners in signs:
            frame, reach = around(pixels, corners, 1.5)
            beside = {
                other for other, place in signs if (np.abs(place.mean(0) - corners.mean(0)) < reach).all()
            }
            photos.append(Photo(name, frame, {thing}, beside - {thing}))
    return [
        (name, name.rstrip("2"), read_image(folder / f"samples/{name}.jpg")) for name in STATION_SAMPLES
    ], photos


def product_set(name: str) -> Set:
    folder = data_folder() / name
    truth, photos = rows_of(folder / "truth.csv"), []
    for path in sorted((folder / "photos").iterdir()):
        shown = [row[1:] for row in truth if row[0] == path.name]
        whole = {thing for thing, *rest in shown if rest != ["1"]}
        photos.append(Photo(path.name, framed(read_image(path)), whole, {row[0] for row in shown} - whole))
    return [
        (path.name, path.stem, read_image(path)) for path in sorted((folder / "samples").iterdir())
    ], photos


def close_set() -> Set:
    folder, samples, photos = data_folder() / "signs_close", [], []
    for name, *box in rows_of(folder / "boxes.csv"):
        pixels, (left, top, right, bottom) = read_image(folder / "images" / name), map(int, box)
        design = next(design for design, numbers in CLOSE_DESIGNS.items() if int(name[4:6]) in numbers)
        samples.append((f"of {name}", design, pixels[top:bottom, left:right]))
        photos.append(
            Photo(
                f"of {name}",
                around(pixels, np.array([[left, top], [right, bottom]]), 1.25)[0],
                {design},
                set(),
            )
        )
    return samples, photos


def pairs() -> None:
    sets: dict[str, Callable[[], Set]] = {
        "station_signs": station_set,
        **{name: lambda name=name: product_set(name) for name in ("dvd_covers", "cartons", "cereal_boxes")},
        "signs_close": close_set,
    }
    print_table(
        ("Set", "Pairs, same / other", "`confirmed`", "`identical`", "`found`", "OpenCV SIFT"),
        _pair_rows(sets),
    )


def _pair_rows(sets: dict[str, Callable[[], Set]]) -> Iterator[tuple]:
    for name, load in sets.items():
        (samples, photos), counts = load(), np.zeros((2, 5), int)
        features = [OpenCvSift.features(photo.pixels) for photo in photos]
        for source, thing, sample in samples:
            ours, theirs = SiftVerifier(sample), OpenCvSift(sample)
            for photo, seen in zip(photos, features, strict=True):
                if photo.name != source and thing not in photo.unsure:
                    match = ours.verify(photo.pixels)
                    counts[int(thing not in photo.things)] += (
                        1,
                        match.confirmed,
                        match.identical,
                        match.found,
                        theirs.found(seen),
                    )
        yield f"`{name}`", *(f"{same} / {other}" for same, other in counts.T)


def drawn(count: int = 60) -> None:
    confirmed = defaultdict(int)
    for seed in range(FIRST_DRAWN_SEED, FIRST_DRAWN_SEED + count):
        rng = np.random.default_rng(seed)
        design = draw_design(rng)
        sign = design.picture()
        verifier = SiftVerifier(phone_sample(sign, rng))
        for fault in ("no fault", *FAULTS):
            confirmed[f"The sign, {fault}"] += verifier.verify(photograph(sign, rng, [fault])).confirmed
        for change in CHANGES:
            fault = rng.choice(["no fault", "glare", "shadow", "wear"])
            confirmed[f"Another {change}"] += verifier.verify(
                photograph(design.changed(change, rng).picture(), rng, [fault])
            ).confirmed
    print_table(("Made-up photograph", f"`confirmed`, of {count}"), confirmed.items())


def station_search(photo: str, samples: list[str], truth: list[tuple[str, np.ndarray]]) -> dict:
    folder, agent = data_folder() / "station_signs", load_agent("predictive")
    targets = [
        {
            "label": (label := name.rstrip("2")),
            "sample": str(folder / f"samples/{name}.jpg"),
            "places": [{"corners": corners.tolist()} for thing, corners in truth if thing == label],
        }
        for name in samples
    ]
    with make_env(
        agent, scenario={"world": {"photo": str(folder / "photos" / photo)}, "targets": targets}
    ) as env:
        return run_episode(env, agent, 0)


def searches() -> None:
    rows, truth = [], station_truth()
    for way, groups in (
        ("One kind at a time", [[name] for name in STATION_SAMPLES]),
        ("All ten kinds at once", [STATION_SAMPLES]),
    ):
        results = [station_search(photo, group, signs) for photo, signs in truth.items() for group in groups]
        signs, found, false, fixations = (
            sum(result[key] for result in results)
            for key in ("targets", "found", "false_positives", "fixations")
        )
        rows.append(
            (
                way,
                len(results),
                signs,
                f"{found} ({found / signs:.0%})",
                false,
                f"{fixations / len(results):.1f}",
            )
        )
    print_table(
        ("Station photographs", "Searches", "Signs", "Found", "False reports", "Fixations a search"), rows
    )


if __name__ == "__main__":
    parts = {"pairs": pairs, "drawn": drawn, "searches": searches}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    cv2.setNumThreads(1)
    for part in parser.parse_args().parts:
        parts[part]()
