"""Is the sample in this image, and is it the very same picture?"""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.vision.appearance import Template
from fovsim.vision.homography import corners, project
from fovsim.vision.match import Match
from fovsim.vision.options import check_options
from fovsim.vision.sift_features import full_frame_features
from fovsim.vision.sift_matching import Matcher, Pairs, sample_views
from fovsim.vision.sift_pose import find_pose, fit_pose
from fovsim.vision.sift_search import FOUND_INLIERS, SampleSearch, Sighting

PAPER_RATIO, PAPER_MATCHES = 0.8, 15
HINT_INLIERS, NEARLY_FOUND = 4, 7
CLEARLY_AGREES, CLEARLY_DIFFERS = 0.7, 1.5  # window errors; 1 is the limit
SAME_PLACE = 1 / 50  # of the sample's size


class SiftVerifier:
    """Looks for one flat sample picture in images. Only grey levels count.

    `robust` searches from coarse to fine until ten features agree on a pose, and then compares
    appearance. To keep up with video it searches a frame of up to 640×480 at half size, and looks
    closer only where something resembles the sample. With `thorough` it goes on to the whole
    image at full and at double size, which finds a sample that is only tens of pixels wide.

    `paper` runs SIFT on the whole frame and accepts 15 matches that pass the ratio test.
    """

    def __init__(
        self, sample: ImageSource, profile: str = "robust", device: str = "cpu", *, thorough: bool = False
    ) -> None:
        check_options(profile, device)
        self.profile = profile
        grey = _as_grey(sample)
        name = f"{sample}: the" if isinstance(sample, str | Path) else "The"
        if profile == "paper":
            features = full_frame_features(grey)
            _require_detail(name, len(features.points) >= PAPER_MATCHES)
            self._template = Template(grey)
            self._matcher = Matcher(features, merge_twins=False)
        else:
            coarse, fine = sample_views(grey)
            places = np.unique(np.rint(coarse.points / (SAME_PLACE * grey.size**0.5)), axis=0)
            _require_detail(name, len(places) >= FOUND_INLIERS)
            self._template = Template(grey)
            self._search = SampleSearch(coarse, fine, self._template, thorough)

    def verify(self, image: ImageSource) -> Match:
        """The best view of the sample in the image. Earlier calls have no effect on the result."""
        grey = _as_grey(image)
        if self.profile == "paper":
            return self._count_matches(grey)
        best = self._absent()
        for sighting in self._search.sightings(grey):
            if sighting.support >= HINT_INLIERS:
                best = max(best, self._verdict(sighting), key=lambda match: match.score)
            if best.identical:
                break
        return best

    def _verdict(self, sighting: Sighting) -> Match:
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

    def _count_matches(self, grey: np.ndarray) -> Match:
        pairs = self._matcher.pair(full_frame_features(grey))
        matches = pairs.take(pairs.ratios < PAPER_RATIO)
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


def _require_detail(name: str, enough: bool) -> None:
    if not enough:
        raise InputError(
            f"{name} sample has too little detail to be recognised. "
            "Use a larger, sharper picture that has lettering or texture."
        )


def _as_grey(image: ImageSource) -> np.ndarray:
    if isinstance(image, np.ndarray) and image.ndim == 2 and image.dtype == np.uint8 and image.size:
        return np.ascontiguousarray(image)
    return cv2.cvtColor(as_rgb(image), cv2.COLOR_RGB2GRAY)
