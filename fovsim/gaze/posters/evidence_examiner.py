"""Examines a place with the built-in verifier, over as many looks as the doubt needs.

A sign that fits the telephoto takes one look. For a larger one the wide frame gives the pose and the coarse
print, and the telephoto goes only where that leaves doubt. All the samples compete for a place, and the best
fit has it.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fovsim.gaze.events import Detection, Fixation, NearMiss
from fovsim.gaze.posters.examiner import SignExaminer, axis_of, ranged
from fovsim.gaze.posters.sign import Sign
from fovsim.gaze.posters.verifiers import Verifier
from fovsim.gaze.presets import Preset
from fovsim.gaze.search import taking
from fovsim.gaze.view import View
from fovsim.head import Frame, Head
from fovsim.vision.appearance.comparison import Comparison
from fovsim.vision.appearance.evidence import FOUND_INLIERS, Evidence
from fovsim.vision.core.homography import inside, project
from fovsim.vision.match import Match
from fovsim.vision.sift.sample import RobustSample
from fovsim.vision.sift.sighting import Sighting

_ALIKE = 0.45  # the share of what is in view that must agree, for a thing to be worth a thought
_WELL_ALIKE = 0.72
_OVERFILLS = 0.95  # of the frame's width or height
_MOST_FRUITLESS_LOOKS = 2
_TRIES_IN_DOUBT = 3


class _Seen(NamedTuple):
    sample: int
    sighting: Sighting

    @property
    def promise(self) -> tuple[bool, float]:
        return _promise(self.sighting.evidence)


class _Look(NamedTuple):
    frame: Frame
    seen: list[_Seen]
    """Of one place, the most promising first."""


def examiner_for(head: Head, verify: Verifier, preset: Preset) -> SignExaminer:
    is_own = all(judge.sift and judge.sift.profile == "robust" for judge in verify.judges)
    return (EvidenceExaminer if is_own and preset.whole_sign else SignExaminer)(head, verify, preset)


class EvidenceExaminer(SignExaminer):
    def __init__(self, head: Head, verify: Verifier, preset: Preset) -> None:
        super().__init__(head, verify, preset)
        assert verify.judges[0].sift
        self._sift = verify.judges[0].sift
        self._samples = [
            (judge, sample)
            for judge in verify.judges
            for sample in (judge.sift.samples if judge.sift else ())
            if isinstance(sample, RobustSample)
        ]
        self._signs: list[Sign] = []
        self._searched: tuple[View, list[_Seen]] | None = None

    def examine(self, distance: float) -> Fixation:
        self._distance = distance
        looks = [self._look()]
        if looks[0].seen and looks[0].seen[0].sighting.is_marginal:  # noise must not decide
            looks += [self._look() for _ in range(_TRIES_IN_DOUBT - 1)]
        frame, seen = sorted(looks, key=lambda look: look.seen[0].promise if look.seen else (False, 0))[
            len(looks) // 2
        ]
        if not seen:
            return Fixation(frame, axis_of(frame, distance), Match(), len(looks))
        sign = self._sign_under(seen[0].sighting, frame)
        if not sign.is_reported:
            self._take_in(sign, seen, frame)
        sample, sighting = max(
            seen,
            key=lambda each: (
                _promise(sign.evidence(each.sample)) if each.sample in sign.close else (False, 0)
            ),
        )
        if not sign.is_reported:
            sign.is_settled = not self._needs_another_look(sign, sample)
        evidence = sign.evidence(sample) if sample in sign.close else sighting.evidence
        judge = self._samples[sample][0]
        match = replace(sighting.match(evidence), sample=judge.sample)
        fixation = Fixation(frame, self._middle(sign, frame), match, len(looks), label=judge.label)
        if sign.is_reported:
            return fixation
        if not sign.is_settled:
            aim = self._in_world(sign.next_aim(sample, frame), frame)
            unseen = replace(
                match, confirmed=False, reason=f"{evidence.visible:.0%} of the sign has been seen so far"
            )
            return replace(fixation, point=axis_of(frame, distance), match=unseen, next_aim=aim)
        sides = np.linalg.norm(sign.corners - np.roll(sign.corners, 1, axis=0), axis=1)
        radius = float(np.arctan(sides.min() / 2 / distance))
        if not match.confirmed:
            if match.found or evidence.agreement > _ALIKE:
                self._note_miss(NearMiss(judge.label, fixation.point, match.reason), radius)
            return fixation
        sign.is_reported, position = True, self._report(fixation.point, radius, frame)
        detection = Detection(self._head.now(), position, match.score, frame, judge.label, match.visible)
        return replace(fixation, point=position, detection=detection)

    def _look(self) -> _Look:
        frame = self._head.grab("tele")
        with taking(self._head, self._head.rig.compute_seconds.verification):
            seen = list(self._by_features(frame))
            open_sign = self._sign_at(axis_of(frame, self._distance), frame, settled=False)
            if not any(
                each.sighting.evidence.confirmed and _is_central(each.sighting, frame) for each in seen
            ):
                expected = open_sign or self._lead(frame, is_needed=not seen)
                seen += self._by_pose(expected, frame) if expected else []
            if not open_sign:
                seen = [
                    each for each in seen if each.sighting.found or each.sighting.evidence.accord > _ALIKE
                ]
            return _Look(frame, self._of_one_place(seen, frame, open_sign is not None))

    def _by_features(self, frame: Frame) -> Iterator[_Seen]:
        image, pairs = next(self._sift.first_looks(frame.image[None], self._up(frame)))
        for index, (_, sample) in enumerate(self._samples):
            if sighting := sample.sight(image, None if index else pairs):
                yield _Seen(index, sighting)

    def _by_pose(self, sign: Sign, frame: Frame) -> list[_Seen]:
        """A plain symbol, or part of a large one, has few features, but the wide view gives its pose."""
        if not np.isfinite(sign.outline_in(frame)).all():
            return []
        templates = (
            (index, self._samples[index][1].template) for index in sign.close or range(len(self._samples))
        )
        return [
            _Seen(
                index,
                Sighting(
                    Comparison(template, frame.image, sign.pose_in(frame, template)), up=self._up(frame)
                ),
            )
            for index, template in templates
        ]

    def _lead(self, frame: Frame, is_needed: bool) -> Sign | None:
        """Where the wide view puts the candidate's corners."""
        if self.candidate is None:
            return None
        view, outline = self.candidate.view, self.candidate.proposal.outline
        if outline is None:
            if not is_needed:
                return None
            if self._searched is None or self._searched[0] is not view:
                self._searched = view, list(self._by_features(view.left))
            pixel = np.array([self.candidate.proposal.pixel])
            plates = (each.sighting.plate for each in self._searched[1] if each.sighting.found)
            if (outline := next((plate for plate in plates if inside(plate, pixel)[0]), None)) is None:
                return None
        lead = Sign(self._in_world(outline, view.left))
        if _overfills(lead, frame):
            self._compare_wide(lead, view.left)
        return lead

    def _of_one_place(self, seen: list[_Seen], frame: Frame, is_aimed: bool) -> list[_Seen]:
        """Each sample's best sighting where the head was aimed, or else at a promising place beside it."""

        def worth(each: _Seen) -> tuple[bool, ...]:
            known = self._sign_at(self._anchor(each.sighting, frame), frame, settled=True)
            is_central = _is_central(each.sighting, frame)
            return is_aimed and is_central, known is None and each.promise[0], is_central

        seen = sorted(seen, key=lambda each: (worth(each), each.promise), reverse=True)
        best: dict[int, _Seen] = {}
        for each in seen:
            if each is seen[0] or inside(seen[0].sighting.plate, _anchor_pixel(each.sighting, frame))[0]:
                best.setdefault(each.sample, each)
        return list(best.values())

    def _sign_under(self, sighting: Sighting, frame: Frame) -> Sign:
        anchor = self._anchor(sighting, frame)
        sign = self._sign_at(anchor, frame, settled=False)
        if sign is None:
            sign = self._sign_at(anchor, frame, settled=True)
            # A rejection stands for as much as was seen. Another thing may lie partly in its outline.
            if sign is None or not (
                sign.is_reported or inside(sighting.plate, sign.outline_in(frame).mean(0)[None])[0]
            ):
                self._signs.append(sign := Sign(self._in_world(sighting.plate, frame)))
        return sign

    def _take_in(self, sign: Sign, seen: list[_Seen], frame: Frame) -> None:
        for sample, sighting in seen:
            evidence = sighting.evidence
            if _promise(evidence)[0]:
                evidence = replace(sighting.comparison.closer(frame.image), features=evidence.features)
            if evidence.accord > _WELL_ALIKE and self._is_vouched_for(sample, sighting, frame):
                evidence = replace(evidence, features=max(evidence.features, FOUND_INLIERS))
            sign.add(sample, evidence)
        if not sign.wide and _overfills(sign, frame) and seen[0].promise[0]:
            view = self.candidate.view if self.candidate else View(*self._head.grab_stereo(), index=-1)
            if self.candidate is None:
                origin = frame.camera.placement(frame.pose)[1]
                self._distance = float(
                    np.linalg.norm(ranged(axis_of(frame, self._distance), frame, view) - origin)
                )
                sign.corners = self._in_world(sign.outline_in(frame), frame)
            with taking(self._head, self._head.rig.compute_seconds.verification):
                self._compare_wide(sign, view.left)
        elif not sign.wide and seen[0].sighting.found:
            sign.corners = self._in_world(seen[0].sighting.plate, frame)

    def _is_vouched_for(self, sample: int, sighting: Sighting, frame: Frame) -> bool:
        """A likely lead of this label and size in the wide view is as good as features in the telephoto."""
        if self.candidate is None or (proposal := self.candidate.proposal).outline is None:
            return False
        expected = Sign(self._in_world(proposal.outline, self.candidate.view.left)).outline_in(frame)
        is_there = np.abs(expected - sighting.plate).mean() < 0.2 * np.ptp(expected, axis=0).max()
        return bool(is_there and proposal.score > 0.5 and proposal.label == self._samples[sample][0].label)

    def _compare_wide(self, sign: Sign, wide: Frame) -> None:
        """It sees all four corners, so where it agrees they replace those from a part."""
        seen = [each for each in self._by_pose(sign, wide) if each.sighting.evidence.accord > _ALIKE]
        sign.wide = {sample: sighting.evidence for sample, sighting in seen}
        if seen:
            sign.corners = self._in_world(max(seen, key=lambda each: each.promise).sighting.plate, wide)

    def _needs_another_look(self, sign: Sign, sample: int) -> bool:
        evidence, doubt = sign.evidence(sample), int(sign.doubts(sample).sum())
        sign.fruitless_looks += doubt >= sign.least_doubt
        sign.least_doubt = min(sign.least_doubt, doubt)
        may_be = not evidence.contradicted and evidence.accord > _ALIKE
        is_enough = (
            evidence.confirmed
            and sign.is_redrawn(sample)
            and doubt < 0.25 * evidence.template.has_print.sum()
        )
        return doubt > 0 and not is_enough and may_be and sign.fruitless_looks < _MOST_FRUITLESS_LOOKS

    def _sign_at(self, point: np.ndarray, frame: Frame, settled: bool) -> Sign | None:
        eye = frame.camera.placement(frame.pose)[1]
        return next((s for s in self._signs if s.is_settled == settled and s.holds(point, eye)), None)

    def _anchor(self, sighting: Sighting, frame: Frame) -> np.ndarray:
        return self._in_world(_anchor_pixel(sighting, frame), frame)[0]

    def _middle(self, sign: Sign, frame: Frame) -> np.ndarray:
        template = self._samples[0][1].template
        return self._in_world(project(sign.pose_in(frame, template), template.plate.middle), frame)[0]

    def _in_world(self, pixels: np.ndarray, frame: Frame) -> np.ndarray:
        return frame.camera.back_project(pixels, self._distance, frame.pose)

    def _up(self, frame: Frame) -> np.ndarray | None:
        """The world's, in the frame. A camera may be mounted at any roll."""
        return frame.camera.placement(frame.pose)[0][2, :2] if self._sift.upright else None


def _promise(evidence: Evidence) -> tuple[bool, float]:
    """Whether it may yet be confirmed, and how well it fits so far."""
    fit = (evidence.accord + evidence.agreement) / (1 + 0.3 * min(evidence.objection.strength, 3))
    return evidence.accord > _ALIKE and not evidence.contradicted, evidence.confirmed + fit


def _is_central(sighting: Sighting, frame: Frame) -> bool:
    return bool(inside(sighting.plate, np.array([[frame.camera.cx, frame.camera.cy]]))[0])


def _anchor_pixel(sighting: Sighting, frame: Frame) -> np.ndarray:
    """(1, 2): a pixel that is surely on the sign. The middle of one that is seen in part is only a guess."""
    middle = np.array([[frame.camera.cx, frame.camera.cy]])
    return middle if _is_central(sighting, frame) else sighting.plate.mean(axis=0, keepdims=True)


def _overfills(sign: Sign, frame: Frame) -> bool:
    return bool((np.ptp(sign.outline_in(frame), axis=0) > _OVERFILLS * np.array(frame.camera.size)).any())
