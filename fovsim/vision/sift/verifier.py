"""Is the sample's sign in this image?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource
from fovsim.vision.core.arrays import Array, as_frames, check_options
from fovsim.vision.core.cuda.runtime import on_device, to_host
from fovsim.vision.match import Match
from fovsim.vision.sift.matching import HostFrame, Pairs, SearchedImage
from fovsim.vision.sift.sample import PaperSample, RobustSample
from fovsim.vision.sift.search import Searched

UP = np.array([0.0, -1.0])


class SiftVerifier:
    """Looks for one flat sign in images, given one picture of it or a list of several.

    `robust` searches from coarse to fine until features agree on a pose, and then weighs the appearance. To
    keep up with video it searches a frame of up to 640×480 at half size, and looks closer only where
    something resembles the sample. With `thorough` it goes on to the whole image at full and at double size,
    which finds a sample that is only tens of pixels wide. With `upright` it rejects a sign that is on its
    side or upside down. `fovsim.vision.sift.search` gives the method.

    `paper` runs SIFT on the whole frame and counts the sample's features that pass the ratio test. It
    accepts 40% of the count that a whole view of the sample gives, and at least 12.

    With `device="cuda"` a frame's features are found and matched on the GPU. The sample is described on
    the host, once, and pose and appearance are judged there.
    """

    def __init__(
        self,
        sample: ImageSource | Sequence[ImageSource],
        profile: str = "robust",
        device: str = "cpu",
        *,
        thorough: bool = False,
        upright: bool = False,
    ) -> None:
        check_options(profile, device)
        self.profile, self.device, self.upright = profile, device, upright
        self.samples: list[RobustSample | PaperSample] = []
        for picture, name in _named(sample):
            frames = as_frames(to_host(picture) if on_device(picture) else picture)
            if frames.batched:
                raise InputError(
                    f"{name} must be one picture, not a batch of {len(frames.pixels)}. Give a list."
                )
            rgb = frames.pixels[0]
            self.samples.append(
                PaperSample(rgb, name) if profile == "paper" else RobustSample(rgb, name, thorough)
            )

    def verify(self, image: ImageSource) -> Any:
        """The best view of the sign as a `Match`, or a list of them for a batch (n, h, w, 3).

        Earlier calls have no effect on the result.
        """
        frames = as_frames(image, self.device)
        matches = [
            self.judge(*look) for look in self.first_looks(frames.pixels, UP if self.upright else None)
        ]
        return matches if frames.batched else matches[0]

    def pairs(self, image: ImageSource) -> Any:
        """Extraction and matching alone: the `Pairs` that `verify` starts from, or a list for a batch."""
        frames = as_frames(image, self.device)
        first = self.samples[0]
        found = [
            image.frame.pairs(first.matcher, first.regions(image.frame.shape)) if pairs is None else pairs
            for image, pairs in self.first_looks(frames.pixels)
        ]
        return found if frames.batched else found[0]

    def first_looks(
        self, pixels: Array, up: np.ndarray | None = None
    ) -> Iterator[tuple[Searched, Pairs | None]]:
        """Each frame of an (n, h, w, 3) batch. A GPU pairs them all with the first sample at once."""
        looks: Iterable[tuple[SearchedImage, Pairs | None]]
        if self.device == "cuda":
            from fovsim.vision.sift.cuda import first_looks

            first, given = self.samples[0], pixels if on_device(pixels) else _greys(pixels)
            looks = first_looks(given, first.matcher, first.regions(pixels.shape[1:3]))
        else:
            looks = ((HostFrame(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)), None) for rgb in pixels)
        for index, (frame, pairs) in enumerate(looks):
            yield Searched(frame, cache(partial(to_host, pixels[index])), up), pairs

    def judge(self, image: Searched, first_pairs: Pairs | None = None) -> Match:
        """Of one of `first_looks`, whose image may be another verifier's."""
        matches = []
        for index, sample in enumerate(self.samples):
            matches.append(replace(sample.match(image, None if index else first_pairs), sample=index))
            if matches[-1].confirmed:
                break
        return max(matches, key=lambda match: (match.confirmed, match.score))


def _named(sample: Any) -> list[tuple[Any, str]]:
    """A list of pictures, and not one picture as nested lists of numbers, holds several samples."""
    several = isinstance(sample, list | tuple) and not any(isinstance(each, list | tuple) for each in sample)
    if several and not sample:
        raise InputError("The list of samples is empty. Give at least one picture of the sign.")
    return [
        (
            each,
            f"{each}: the sample"
            if isinstance(each, str | Path)
            else f"Sample {number}"
            if several
            else "The sample",
        )
        for number, each in enumerate(sample if several else [sample], 1)
    ]


def _greys(pixels: np.ndarray) -> np.ndarray:
    count, height, width, _ = pixels.shape
    return cv2.cvtColor(pixels.reshape(-1, width, 3), cv2.COLOR_RGB2GRAY).reshape(count, height, width, 1)
