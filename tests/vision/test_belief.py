import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fovsim.inputs.errors import InputError
from fovsim.vision.belief import UNKNOWN, Belief

CLASSES = ["mug", "duck", "background"]
MUG, DUCK = [0.97, 0.02, 0.01], [0.02, 0.97, 0.01]
PROFILES = ["robust", "paper"]
histories = st.lists(st.sampled_from([MUG, DUCK, None]), max_size=12)


def run(belief, probabilities):
    while belief.update(probabilities) is None:
        pass
    return belief.answer, belief.frames


@pytest.mark.parametrize(("probabilities", "frames"), [(MUG, 2), ([0.7, 0.2, 0.1], 6)])
def test_probability_summation_takes_the_papers_time(probabilities, frames):
    assert run(Belief(CLASSES, "paper"), probabilities) == ("mug", frames)


def test_robust_follows_its_equation():
    belief = Belief(["a", "b"])
    belief.update([0.9, 0.1])
    np.testing.assert_allclose(belief.values, [0.75, 0.25])
    belief.update([0.5, 0.5])
    np.testing.assert_allclose(belief.values, [0.7375, 0.2625])


def test_weak_evidence_convinces_paper_but_not_robust():
    robust = Belief(CLASSES)
    assert run(Belief(CLASSES, "paper"), [0.36, 0.33, 0.31])[0] == "mug"
    assert run(robust, [0.36, 0.33, 0.31]) == (UNKNOWN, 30) and robust.reason == "undecided"


@pytest.mark.parametrize(("profile", "answer"), [("robust", "duck"), ("paper", "mug")])
def test_only_robust_changes_its_mind(profile, answer):
    belief = Belief(CLASSES, profile)
    assert [belief.update(frame) for frame in [MUG] * 3 + [DUCK] * 9][-1] == answer


@given(histories, st.sampled_from(PROFILES))
def test_a_saccade_erases_history(history, profile):
    belief, fresh = Belief(CLASSES, profile), Belief(CLASSES, profile)
    belief.look_at(0, 0)
    for frame in history:
        belief.update(frame)
    belief.look_at(math.radians(1.1), 0)
    assert belief.update(DUCK) == fresh.update(DUCK)
    np.testing.assert_array_equal(belief.values, fresh.values)


def test_jitter_keeps_the_belief_but_drift_resets_it():
    belief = Belief(CLASSES)
    tags = [belief.look_at(0, math.radians(degrees)) for degrees in (0, 0.4, -0.4, 0.8, 1.2)]
    assert tags == [0, 0, 0, 0, 1]


def test_late_results_are_discarded():
    belief = Belief(CLASSES)
    before, now = belief.look_at(0, 0), belief.look_at(0.5, 0)
    belief.update(MUG, fixation=before)
    assert belief.frames == 0
    belief.update(MUG, fixation=now)
    assert belief.frames == 1


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize(
    ("frame", "reason"),
    [((None,), "empty mask"), ((MUG, False), "unfamiliar"), (([0.01, 0.01, 0.98],), "background")],
)
def test_unknown_comes_with_its_reason(profile, frame, reason):
    belief = Belief(CLASSES, profile)
    assert {belief.update(*frame) for _ in range(40)} <= {None, UNKNOWN}
    assert (belief.answer, belief.reason) == (UNKNOWN, reason)


def test_one_bad_frame_is_outvoted():
    belief = Belief(CLASSES)
    assert [belief.update(frame) for frame in (None, MUG, MUG)] == [UNKNOWN, UNKNOWN, "mug"]


@pytest.mark.parametrize("probabilities", [[1, 0], [0, 0, 0], [np.nan, 0, 1], [-0.1, 0.6, 0.5], [2, 0, 0]])
def test_bad_probabilities_are_refused(probabilities):
    with pytest.raises(InputError, match="3 probabilities"):
        Belief(CLASSES).update(probabilities)
