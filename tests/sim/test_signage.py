"""Generated signs, and the rooms that hang them by their landmarks."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fovsim.inputs.errors import InputError
from fovsim.sim.rooms.layout import lay_out
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.scenario.signage import Signage
from fovsim.sim.signage.choice import draw_signs
from fovsim.sim.signage.designs import PLACES, SIGN_COUNT, Design

LANDMARKS = {"door": "exit", "machine": "warning", "window": "window"}


@given(st.integers(0, 2**62), st.sampled_from(["train", "test"]), st.none() | st.integers(0, SIGN_COUNT - 1))
def test_a_rooms_signs_share_a_colour_differ_in_a_word_and_keep_to_their_split(seed, split, number):
    designs, target = draw_signs(Signage(split=split, number=number), seed)
    assert len({design.colour for design in designs}) == 1
    assert len({design.place for design in designs}) == 20
    assert number in (None, designs[target].number)
    assert all(design.place in PLACES[split] for design in designs if design.number != number)


def test_the_splits_share_no_sign_poster_or_surface():
    assert not set(PLACES["train"]) & set(PLACES["test"])
    for task in ("find", "track"):
        train, test = load_scenario(f"{task}_rooms"), load_scenario(f"{task}_test_rooms")
        assert (train.signage.split, test.signage.split) == ("train", "test")
        assert not {*train.distractors.images, *train.room.walls} & {
            *test.distractors.images,
            *test.room.walls,
        }


def test_signs_differ_near_by_and_not_from_afar():
    pictures = [design.picture() for design in draw_signs(Signage(), 0).designs]
    near, far = (
        np.array([cv2.resize(p, size, interpolation=cv2.INTER_AREA) for p in pictures], float)
        for size in ((160, 112), (20, 14))
    )
    assert np.abs(near[1:] - near[0]).mean((1, 2, 3)).min() > 5
    assert np.abs(far - far.mean(0)).mean() < 1
    assert Design.numbered(4321).number == 4321


@pytest.mark.parametrize(("context", "least", "most"), [(1, 0.8, 1), (0, 0.1, 0.45)])
def test_the_nearest_landmark_tells_a_signs_kind_only_with_context(context, least, most):
    scenario = load_scenario(
        "find_rooms", {"signage": {"context": context, "detail": 20}, "room": {"furniture": 0}}
    )
    rightly = []
    for seed in range(4):
        items = lay_out(scenario, seed).items
        marks = [item for item in items if item.kind in LANDMARKS or item.label == "bookcase_tall"]
        for sign in (item for item in items if item.kind in ("target", "look_alike")):
            nearest = min(
                marks, key=lambda mark: np.linalg.norm((mark.corners - sign.position)[:, :2], axis=1).min()
            )
            rightly.append(sign.label.startswith(LANDMARKS.get(nearest.kind, "library")))
    assert least <= np.mean(rightly) <= most


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"signage": {"kinds": "exits"}}, "kind of sign"),
        ({"signage": {"count": 25}}, "signage.count"),
        ({"robot": "anywhere"}, "in its middle"),
        ({"target": {"image": "fovsim:signs/exit.png"}}, "draws its own target"),
        ({"signage": {"size": 0.5, "count": 24, "walls": "ahead"}}, "no free wall"),
    ],
)
def test_signage_that_cannot_be_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        lay_out(load_scenario("find_rooms", changes), 0)
