"""Recognition with and without object masks: Holzbach and Cheng's fig. 6."""

from typing import Any

import numpy as np

from fovsim.experiments.trials.statistics import mean, share
from fovsim.reproduction.findings import Finding, Section, Setup, stated
from fovsim.reproduction.images import HEIGHT, WIDTH, Scene, list_photographs, paste, wide_views
from fovsim.vision.belief import PATIENCE, Belief
from fovsim.vision.recognition.recognizer import Recognizer
from fovsim.vision.segmentation.segmenter import segment

_NOISE, _FRAMES = 2.0, 5
# Each way of seeing: the profile, the source of its masks, and how it rejects templates.
_WAYS = {
    "no mask": ("paper", None, "range"),
    "mask": ("paper", "segment", "range"),
    "mask, entropy rejection": ("paper", "segment", "entropy"),
    "true mask": ("paper", "truth", "range"),
    "robust, with its mask": ("robust", "segment", "range"),
}


def measure(setup: Setup) -> Section:
    assert setup.data
    rng, photographs = np.random.default_rng(0), list_photographs(setup.data)
    held_out = photographs[1::3]
    known = [path for path in photographs if path not in held_out]
    training = [paste([path], wide_views(range(6)), rng) for path in known * 2]
    tests, rooms = [held_out[i] for i in rng.permutation(len(held_out))[: 20 * setup.runs]], range(6, 9)
    singles = [paste([path], wide_views(rooms), rng) for path in tests]
    strangers = ([other for other in held_out if other.parent != path.parent] for path in tests)
    others = [each[rng.integers(len(each))] for each in strangers]
    pairs = [paste([other, path], wide_views(rooms), rng) for other, path in zip(others, tests, strict=True)]
    aside = [paste([path], wide_views(rooms), rng, centred=False) for path in tests]
    seen = {}
    for name, way in _WAYS.items():
        seen[name] = _try(*way, training, singles, {"right_of_two": pairs, "right_aside": aside})
        setup.progress(len(seen), 0, len(_WAYS))

    def both(key: str, digits: int = 0, unit: str = "%") -> str:
        return "{} with; {} without".format(
            *(stated(seen[w][key], digits, unit) for w in ("mask", "no mask"))
        )

    findings = [
        Finding("Probability of the true class", "about 97% with a mask; 70% without", both("probability")),
        Finding("Its deviation between frames", "lower with a mask", both("flicker", 1)),
        Finding("Frames to full belief", "3× as many without", both("frames", 1, "")),
        Finding("Right with one object", "not stated", both("right")),
        Finding(
            "Right with two known objects", "with: as for one; without: not told apart", both("right_of_two")
        ),
        Finding(
            "Right with entropy instead of range",
            "similar",
            " against ".join(
                stated(seen[way]["right"], 0, "%") for way in ("mask, entropy rejection", "mask")
            ),
        ),
    ]
    header = [
        "Recogniser",
        "Mask IoU",
        "True class",
        "Frames to belief",
        "Right",
        "Right of two",
        "Right off centre",
    ]
    rows = [
        [name, stated(each["overlap"], 2), stated(each["probability"], 0, "%"), stated(each["frames"])]
        + [stated(each[key], 0, "%") for key in ("right", "right_of_two", "right_aside")]
        for name, each in seen.items()
    ]
    method = (
        f"{len({scene.label for scene in training})} objects of ETH-80 (Leibe and Schiele, 2003), pasted on "
        f"cluttered parts of simulated rooms, at {WIDTH}×{HEIGHT}. {len(training)} training scenes; "
        f"{len(tests)} tests with other views and other rooms. "
        "Each recogniser trains with the masks that it will get. "
        "The fixation is the object's middle, and frames differ by sensor noise."
    )
    return Section("Object masks", method, findings, seen, [header, *rows])


def _try(
    profile: str,
    masking: str | None,
    rejection: str,
    training: list[Scene],
    singles: list[Scene],
    others: dict[str, list[Scene]],
) -> dict[str, Any]:
    rng = np.random.default_rng(1)

    def look(scene: Scene) -> tuple[np.ndarray, np.ndarray | None]:
        noisy = (scene.image + _NOISE * rng.standard_normal(scene.image.shape, np.float32)).clip(0, 255)
        image = noisy.astype(np.uint8)
        if masking != "segment":
            return image, scene.truth if masking else None
        cells = np.argwhere(scene.truth)
        y, x = cells[np.abs(cells - cells.mean(0)).sum(1).argmin()]
        return image, segment(image, (int(x), int(y)), profile)

    images, masks = zip(*map(look, training), strict=True)
    recognizer = Recognizer(profile, rejection=rejection).fit(
        images, [scene.label for scene in training], masks
    )
    classes = list(recognizer.classes_)

    def probabilities(scene: Scene) -> np.ndarray:
        image, mask = look(scene)
        return recognizer.predict_proba([image], [mask])[0]

    true_class, right, frames, overlaps = [], [], [], []
    for scene in singles:
        series = np.array([probabilities(scene) for _ in range(_FRAMES)])
        belief = Belief(classes, profile)
        for index in range(PATIENCE):  # slow cases go through the same frames again
            if belief.update(series[index % _FRAMES]) is not None:
                break
        true_class.append(series[:, classes.index(scene.label)])
        right.append(belief.answer == scene.label)
        frames.append(belief.frames)
        mask = look(scene)[1]
        overlaps.append(
            scene.truth.mean() if mask is None else (mask & scene.truth).sum() / (mask | scene.truth).sum()
        )
    hits = {
        name: [classes[probabilities(scene).argmax()] == scene.label for scene in scenes]
        for name, scenes in others.items()
    }
    return {
        "probability": mean(np.mean(true_class, 1), least=0),
        "flicker": mean(np.std(true_class, 1, ddof=1), least=0),
        "frames": mean(frames),
        **{name: share(each, np.ones(len(each))) for name, each in {"right": right, **hits}.items()},
        "overlap": mean(overlaps),
        "series": np.round(true_class, 4).tolist(),
    }
