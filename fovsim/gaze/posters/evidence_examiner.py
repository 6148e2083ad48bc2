"""Examines a place with the built-in verifier, over as many looks as the doubt needs.

A sign that fits the telephoto takes one look. For a larger one the wide frame gives the pose and the coarse
print, and the telephoto goes only where that leaves doubt. All the samples compete for a place, and the best
fit has it.
"""

from dataclasses import replace

import numpy as np

from fovsim.gaze.events import Fixation, NearMiss
from fovsim.gaze.posters.examiner import SignExaminer
from fovsim.gaze.posters.sighter import ALIKE, Seen, Sighter, promise_of
from fovsim.gaze.posters.sign import Sign
from fovsim.gaze.posters.verifiers import Verifier
from fovsim.gaze.presets import Preset
from fovsim.gaze.search import axis_of, taking
from fovsim.gaze.view import ASSUMED_RANGE, View
from fovsim.head import Frame, Head
from fovsim.vision.appearance.evidence import FOUND_INLIERS
from fovsim.vision.match import Match

_WELL_ALIKE = 0.72
_MOST_FRUITLESS_LOOKS = 2
_TRIES_IN_DOUBT = 3
_SPARED_IF_REDRAWN = 0.25  # of the print


def examiner_for(head: Head, verify: Verifier, preset: Preset) -> SignExaminer:
    is_own = all(judge.sift and judge.sift.profile == "robust" for judge in verify.judges)
    return (EvidenceExaminer if is_own and preset.whole_sign else SignExaminer)(head, verify, preset)


class EvidenceExaminer(SignExaminer):
    def __init__(self, head: Head, verify: Verifier, preset: Preset) -> None:
        super().__init__(head, verify, preset)
        self._sighter, self._distance = Sighter(verify), ASSUMED_RANGE
        self._signs: list[Sign] = []

    def examine(self, distance: float) -> Fixation:
        self._distance = distance
        frame, seen = self._look()
        attempts = _TRIES_IN_DOUBT if seen and seen[0].sighting.is_marginal else 1
        if attempts > 1:  # the middle one, so that noise does not decide
            looks = [(frame, seen), *(self._look() for _ in range(attempts - 1))]
            looks.sort(key=lambda look: [each.promise for each in look[1][:1]])
            frame, seen = looks[attempts // 2]
        if not seen:
            return Fixation(frame, axis_of(frame, distance), Match(), attempts)
        sign = self._sign_under(seen[0])
        if sign.is_reported:
            return self._fixation(sign, seen[0], seen[0].sighting.match(), attempts)

        self._take_in(sign, seen)
        best = max(seen, key=lambda each: promise_of(sign.evidence(each.sample)))
        sign.is_settled = not self._needs_another_look(sign, best.sample)
        evidence = sign.evidence(best.sample)
        fixation = self._fixation(sign, best, best.sighting.match(evidence), attempts)
        if sign.is_settled:
            return self._conclude(sign, fixation, evidence.agreement > ALIKE)
        so_far = f"{evidence.visible:.0%} of the sign has been seen so far"
        return replace(
            fixation,
            point=axis_of(frame, distance),
            match=replace(fixation.match, confirmed=False, reason=so_far),
            next_aim=self._in_world(sign.next_aim(best.sample, frame), frame),
        )

    def _look(self) -> tuple[Frame, list[Seen]]:
        """A frame, and each sample's best sighting of one place in it, the most promising first."""
        frame = self._head.grab("tele")
        with taking(self._head, self._head.rig.compute_seconds.verification):
            seen = self._sighter.by_features(frame)
            unfinished = self._sign_at(axis_of(frame, self._distance), frame, settled=False)
            if not any(each.sighting.evidence.confirmed and each.is_central for each in seen):
                expected = unfinished or self._lead(frame, may_search=not seen)
                seen += self._sighter.by_pose(expected, frame) if expected else []
            if not unfinished:
                seen = [each for each in seen if each.sighting.found or each.is_alike]

            def worth(each: Seen) -> tuple[bool, bool, bool, tuple[bool, float]]:
                is_new = not self._sign_at(self._in_world(each.anchor, frame), frame, settled=True)
                return (
                    bool(unfinished) and each.is_central,
                    is_new and each.promise[0],
                    each.is_central,
                    each.promise,
                )

            seen.sort(key=worth, reverse=True)
            best: dict[int, Seen] = {}
            for each in seen:
                if each is seen[0] or seen[0].holds(each.anchor):
                    best.setdefault(each.sample, each)
        return frame, list(best.values())

    def _lead(self, frame: Frame, may_search: bool) -> Sign | None:
        """Where the wide view puts the candidate's corners."""
        if (candidate := self.candidate) is None:
            return None
        outline = candidate.proposal.outline
        if outline is None and may_search:
            outline = self._sighter.outline_under(candidate)
        if outline is None:
            return None
        lead = Sign(self._in_world(outline, candidate.view.left))
        if lead.overfills(frame):
            self._compare_wide(lead, candidate.view.left)
        return lead

    def _sign_under(self, seen: Seen) -> Sign:
        frame, anchor = seen.frame, self._in_world(seen.anchor, seen.frame)
        if sign := self._sign_at(anchor, frame, settled=False):
            return sign
        sign = self._sign_at(anchor, frame, settled=True)
        # Another thing may lie within the outline of a rejected one.
        if sign is None or not (sign.is_reported or seen.holds(sign.middle_in(frame))):
            self._signs.append(sign := Sign(self._in_world(seen.sighting.plate, frame)))
        return sign

    def _take_in(self, sign: Sign, seen: list[Seen]) -> None:
        frame = seen[0].frame
        for each in seen:
            evidence, features = each.sighting.evidence, each.sighting.support
            if each.promise[0]:
                evidence = each.sighting.comparison.closer(frame.image)
            if evidence.accord > _WELL_ALIKE and self._is_vouched_for(each):
                features = max(features, FOUND_INLIERS)
            sign.add(each.sample, replace(evidence, features=features))
        if sign.wide:
            return
        if sign.overfills(frame) and seen[0].promise[0]:
            wide = self.candidate.view.left if self.candidate else self._fresh_wide_frame(sign, frame)
            with taking(self._head, self._head.rig.compute_seconds.verification):
                self._compare_wide(sign, wide)
        elif seen[0].sighting.found:
            sign.corners = self._in_world(seen[0].sighting.plate, frame)

    def _is_vouched_for(self, seen: Seen) -> bool:
        """A likely lead of this label and size in the wide view is as good as features in the telephoto."""
        if self.candidate is None or (proposal := self.candidate.proposal).outline is None:
            return False
        expected = Sign(self._in_world(proposal.outline, self.candidate.view.left)).outline_in(seen.frame)
        is_there = np.abs(expected - seen.sighting.plate).mean() < 0.2 * np.ptp(expected, axis=0).max()
        return bool(
            is_there and proposal.score > 0.5 and proposal.label == self._sighter.judges[seen.sample].label
        )

    def _fresh_wide_frame(self, sign: Sign, frame: Frame) -> Frame:
        """Without a candidate the range was only assumed, so the sign is also moved to its true one."""
        view, origin = View.take(self._head), frame.camera.placement(frame.pose)[1]
        if (surface := view.surface_on(frame, axis_of(frame, self._distance))) is not None:
            self._distance = float(np.linalg.norm(surface - origin))
        sign.corners = self._in_world(sign.outline_in(frame), frame)
        return view.left

    def _compare_wide(self, sign: Sign, wide: Frame) -> None:
        """It sees all four corners, so where it agrees they replace those from a part."""
        seen = [each for each in self._sighter.by_pose(sign, wide) if each.is_alike]
        sign.wide = {each.sample: each.sighting.evidence for each in seen}
        if seen:
            sign.corners = self._in_world(max(seen, key=lambda each: each.promise).sighting.plate, wide)

    def _needs_another_look(self, sign: Sign, sample: int) -> bool:
        evidence, doubt = sign.evidence(sample), int(sign.doubts(sample).sum())
        sign.fruitless_looks += doubt >= sign.least_doubt
        sign.least_doubt = min(sign.least_doubt, doubt)
        spared = _SPARED_IF_REDRAWN * (evidence.confirmed and sign.is_redrawn(sample))
        is_open = doubt > spared * evidence.template.has_print.sum() and promise_of(evidence)[0]
        return bool(is_open) and sign.fruitless_looks < _MOST_FRUITLESS_LOOKS

    def _fixation(self, sign: Sign, seen: Seen, match: Match, attempts: int) -> Fixation:
        judge, middle = (
            self._sighter.judges[seen.sample],
            self._in_world(sign.middle_in(seen.frame), seen.frame),
        )
        return Fixation(seen.frame, middle, replace(match, sample=judge.sample), attempts, label=judge.label)

    def _conclude(self, sign: Sign, fixation: Fixation, is_close: bool) -> Fixation:
        match, label = fixation.match, fixation.label
        sides = np.linalg.norm(sign.corners - np.roll(sign.corners, 1, axis=0), axis=1)
        radius = float(np.arctan(sides.min() / 2 / self._distance))
        if match.confirmed:
            sign.is_reported = True
            return self._report(fixation, radius)
        if match.found or is_close:
            self._note_miss(NearMiss(label, fixation.point, match.reason), radius)
        return fixation

    def _sign_at(self, point: np.ndarray, frame: Frame, settled: bool) -> Sign | None:
        eye = frame.camera.placement(frame.pose)[1]
        return next(
            (sign for sign in self._signs if sign.is_settled == settled and sign.holds(point, eye)), None
        )

    def _in_world(self, pixels: np.ndarray, frame: Frame) -> np.ndarray:
        return frame.camera.back_project(pixels, self._distance, frame.pose)
