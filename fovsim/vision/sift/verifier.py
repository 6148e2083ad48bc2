"""Is the sample in this image, and is it the very same picture?

Made-up views of a sample. One that cannot be found in these will not be found in a room. Counting features is
not enough: a disc, a rectangle or a chequerboard has many, but they are all alike.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource
from fovsim.vision.core.arrays import Array, as_frames, check_options
from fovsim.vision.core.cuda.runtime import on_device, to_host
from fovsim.vision.core.homography import corners, project, resize
from fovsim.vision.match import Match
from fovsim.vision.sift.appearance import Template
from fovsim.vision.sift.features import full_frame_features, pyramid_features
from fovsim.vision.sift.matching import (
    HostFrame,
    Matcher,
    Pairs,
    Regions,
    SearchedImage,
    first_looks,
    sample_views,
)
from fovsim.vision.sift.pose import find_pose, fit_pose
from fovsim.vision.sift.search import FOUND_INLIERS, PoseHypothesis, SampleSearch, first_pass

# In pixels. `paper` describes the sample at its own size, so all its features may be fine ones.
AREAS = {"robust": (40_000, 60_000), "paper": (40_000, 250_000, 1_500_000)}
MARGIN = 16
STRETCH, BLUR = 1.08, 0.7  # enough that accidents of rounding do not repeat
WALL = 128


def rehearsal_views(sample: np.ndarray, profile: str) -> Iterator[np.ndarray]:
    """The grey sample on a plain wall, a little stretched, turned and blurred."""
    for area in AREAS[profile]:
        scale = (area / sample.size) ** 0.5
        sign, _ = resize(sample, scale * STRETCH, scale / STRETCH)
        height, width = sign.shape
        warp = cv2.getRotationMatrix2D((width / 2, height / 2), np.degrees(2 * MARGIN / max(sign.shape)), 1)
        warp[:, 2] += MARGIN
        view = cv2.warpAffine(sign, warp, (width + 2 * MARGIN, height + 2 * MARGIN), borderValue=WALL)
        yield cv2.GaussianBlur(view, (0, 0), BLUR)


PAPER_RATIO, PAPER_MATCHES = 0.8, 15
HINT_INLIERS, NEARLY_FOUND = 4, 7
CLEARLY_AGREES, CLEARLY_DIFFERS = 0.7, 1.5  # window errors; 1 is the limit


class SiftVerifier:
    """Looks for one flat sample picture in images. Only grey levels count.

    `robust` searches from coarse to fine until ten features agree on a pose, and then compares
    appearance. To keep up with video it searches a frame of up to 640×480 at half size, and looks
    closer only where something resembles the sample. With `thorough` it goes on to the whole
    image at full and at double size, which finds a sample that is only tens of pixels wide.
    `sift_search` gives the method.

    `paper` runs SIFT on the whole frame and accepts 15 matches that pass the ratio test.

    With `device="cuda"` a frame's features are found and matched on the GPU. The sample is described on
    the host, once, and pose and appearance are judged there.
    """

    def __init__(
        self, sample: ImageSource, profile: str = "robust", device: str = "cpu", *, thorough: bool = False
    ) -> None:
        check_options(profile, device)
        self.profile, self.device = profile, device
        samples, several = _as_pixels(to_host(sample) if on_device(sample) else sample, "cpu")
        if several:
            raise InputError(f"The sample must be one picture, not a batch of {len(samples)}.")
        grey = samples[0, ..., 0]
        name = f"{sample}: the" if isinstance(sample, str | Path) else "The"
        if profile == "paper":
            features = full_frame_features(grey)
            _require_detail(name, len(features.points) >= PAPER_MATCHES, "too few features")
            self._template = Template(grey)
            self._matcher = Matcher(features, merge_twins=False, max_ratio=PAPER_RATIO)
        else:
            coarse, finest = sample_views(grey)
            features = pyramid_features(coarse)
            _require_detail(name, len(features.points) >= FOUND_INLIERS, "too few features")
            self._template = Template(grey)
            self._search = SampleSearch(features, finest, self._template, thorough)
            self._matcher = self._search.quick_matcher
        found = any(map(self._is_found_in, rehearsal_views(grey, profile)))
        _require_detail(
            name, found, "its features are too few or too alike to find it in a picture of itself"
        )

    def verify(self, image: ImageSource) -> Any:
        """The best view of the sample as a `Match`, or a list of them for a batch (n, h, w, 3).

        Earlier calls have no effect on the result.
        """
        pixels, batched = _as_pixels(image, self.device)
        matches = [
            self._count_matches(pairs) if self.profile == "paper" else self._best_sighting(frame, pairs)
            for frame, pairs in self._first_looks(pixels)
        ]
        return matches if batched else matches[0]

    def pairs(self, image: ImageSource) -> Any:
        """Extraction and matching alone: the `Pairs` that `verify` starts from, or a list for a batch."""
        pixels, batched = _as_pixels(image, self.device)
        found = [pairs for _, pairs in self._first_looks(pixels)]
        return found if batched else found[0]

    def _first_looks(self, pixels: Array) -> Iterator[tuple[SearchedImage, Pairs]]:
        regions = self._first_regions(pixels.shape[1:3])
        if self.device == "cuda":
            from fovsim.vision.sift import cuda

            return cuda.first_looks(pixels, self._matcher, regions)
        return first_looks(pixels, self._matcher, regions)

    def _first_regions(self, shape: tuple[int, ...]) -> Regions:
        return None if self.profile == "paper" else first_pass(shape)

    def _is_found_in(self, grey: np.ndarray) -> bool:
        frame = HostFrame(grey)
        pairs = frame.pairs(self._matcher, self._first_regions(grey.shape))
        if self.profile == "paper":
            return len(pairs.ratios) >= PAPER_MATCHES
        return any(sighting.found for sighting in self._search.sightings(frame, pairs))

    def _best_sighting(self, frame: SearchedImage, quick_pairs: Pairs) -> Match:
        best = self._absent()
        for sighting in self._search.sightings(frame, quick_pairs):
            if sighting.support >= HINT_INLIERS:
                best = max(best, self._verdict(sighting), key=lambda match: match.score)
            if best.identical:
                break
        return best

    def _verdict(self, sighting: PoseHypothesis) -> Match:
        homography, errors, _ = sighting.comparison
        agreed, differing = errors <= 1, errors > 1
        worst = np.nanmax(errors, initial=0)
        identical = bool(sighting.found and agreed.any() and not differing.any())
        if identical:
            score, doubtful = 1 - worst / 4, worst > CLEARLY_AGREES
        elif sighting.found:
            score, doubtful = (
                0.5 + agreed.sum() / (agreed.sum() + differing.sum() + 1) / 4,
                worst <= CLEARLY_DIFFERS,
            )
        else:
            score = sighting.support / FOUND_INLIERS / 2
            doubtful = sighting.support >= NEARLY_FOUND and worst <= CLEARLY_DIFFERS
        return replace(
            self._placed(homography, sighting.inliers),
            found=sighting.found,
            identical=identical,
            score=float(score),
            agreed=agreed,
            differing=differing,
            contradicted=bool(worst > CLEARLY_DIFFERS),
            doubtful=bool(doubtful),
        )

    def _count_matches(self, matches: Pairs) -> Match:
        count, shape = len(matches.ratios), self._template.sample_shape
        score = count / (count + PAPER_MATCHES)
        if count < PAPER_MATCHES:
            return replace(self._absent(), score=score, doubtful=count >= PAPER_MATCHES / 2)
        pose = find_pose(matches, shape)  # only to say where: the count alone decides
        homography = pose.homography if pose else fit_pose(matches.take(matches.ratios.argsort()[:1]), shape)
        placed = self._placed(homography, matches)
        return replace(placed, found=True, identical=True, score=(1 + score) / 2, agreed=~placed.agreed)

    def _absent(self) -> Match:
        count = len(self._template.windows)
        return Match(agreed=np.zeros(count, bool), differing=np.zeros(count, bool))

    def _placed(self, homography: np.ndarray, inliers: Pairs) -> Match:
        return replace(
            self._absent(),
            sample_points=inliers.sample_points,
            image_points=inliers.image_points,
            homography=homography / homography[2, 2],
            outline=project(homography, corners(self._template.sample_shape)),
            windows=project(homography, self._template.windows),
        )


def _require_detail(name: str, enough: bool, reason: str) -> None:
    if not enough:
        raise InputError(
            f"{name} sample has too little detail to be recognised: {reason}. "
            "Use a larger, sharper picture that has lettering or texture."
        )


def _as_pixels(image: Any, device: str) -> tuple[Array, bool]:
    """(n, h, w, 1) grey levels, and whether they were a batch. Frames on the GPU may keep three channels."""
    is_array = isinstance(image, np.ndarray) or (on_device(image) and device == "cuda")
    if (
        is_array
        and image.size
        and image.dtype == np.uint8
        and image.ndim >= 2
        and image.shape[2:] in ((), (1,))
    ):
        return (image if image.flags.c_contiguous else image.copy()).reshape(1, *image.shape[:2], 1), False
    frames = as_frames(image, device)
    if on_device(frames.pixels):
        return frames.pixels, frames.batched
    count, height, width, _ = frames.pixels.shape
    greys = cv2.cvtColor(frames.pixels.reshape(-1, width, 3), cv2.COLOR_RGB2GRAY)
    return greys.reshape(count, height, width, 1), frames.batched
