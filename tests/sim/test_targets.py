"""Several kinds of target in a room, of any size, and partly hidden."""

import math
import shutil
from collections import Counter

import numpy as np
import pytest

from fovsim.inputs.errors import InputError
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.rooms.layout import lay_out
from fovsim.sim.scenario.loading import load_scenario, with_samples

EXIT, FIRE, VOLTAGE = (ASSETS / "signs" / f"{name}.png" for name in ("exit", "fire", "voltage"))
TWO_KINDS = {
    "extends": "exit_signs",
    "targets": [{"image": EXIT, "count": 3}, {"label": "danger", "sample": [FIRE, VOLTAGE], "count": 2}],
}


def test_a_room_hangs_each_kind():
    scenario = load_scenario(TWO_KINDS)
    assert scenario.samples == {"exit": [EXIT], "danger": [FIRE, VOLTAGE]}
    labels = Counter(item.label for item in lay_out(scenario, 0).items if item.kind == "target")
    assert labels == {"exit": 3, "danger": 2}
    assert load_scenario(scenario.model_dump()) == scenario


def test_a_change_to_target_applies_to_every_kind_unless_it_names_a_picture():
    assert [each.count for each in load_scenario(TWO_KINDS, {"target": {"count": 1}}).targets] == [(1, 1)] * 2
    assert load_scenario(TWO_KINDS, {"target": {"image": FIRE}}).samples == {"fire": [FIRE]}


def test_given_samples_keep_what_the_scenario_says_of_their_label():
    scenario = with_samples(TWO_KINDS, {"danger": [VOLTAGE], "new": [FIRE]})
    assert [(t.name, t.poster, t.count[0]) for t in scenario.targets] == [
        ("danger", VOLTAGE, 2),
        ("new", FIRE, 3),
    ]


def test_two_files_of_one_name_are_not_merged(tmp_path):
    other = shutil.copy(FIRE, tmp_path / "exit.png")
    with pytest.raises(InputError, match="both be labelled 'exit'"):
        load_scenario({"targets": [{"image": EXIT}, {"image": other}]})
    assert load_scenario({"target": {"sample": tmp_path}}).samples == {tmp_path.name: [other]}


@pytest.mark.parametrize("placement", ["sides", "anywhere"])
@pytest.mark.parametrize(("degrees", "aspect"), [(1.5, 1), (30, 1), (30, 12), (30, 1 / 12)])
def test_signs_of_any_size_hang_within_the_walls(placement, degrees, aspect):
    longer = 2 * 3.1 * math.tan(math.radians(degrees / 2))
    size = [longer * min(aspect, 1), longer / max(aspect, 1)]
    plan = lay_out(load_scenario("exit_signs", {"target": {"size": size, "placement": placement}}), 0)
    corners = np.array([item.corners for item in plan.items if item.kind == "target"])
    assert len(corners) == 4
    assert (np.abs(corners - (0, 0, 1.4)) < (3.2, 3.1, 1.4)).all()


def test_a_share_of_each_target_is_hidden_and_nothing_else_changes(bare_room):
    plain, simulation = bare_room(target={"count": 12}), bare_room(target={"count": 12, "hidden": 0.2})
    head, truth = simulation.head, simulation.truth
    others = [body.item.position for body in truth.bodies() if body.item.kind != "occluder"]
    assert others == [body.item.position for body in plain.truth.bodies()]
    for sign in truth.bodies("target"):
        x, y, _ = centre = truth.centre(sign)
        head.turn_to(yaw := math.atan2(y, x))
        head.move_to(*head.rig.aim(centre, yaw)[:2])
        assert truth.poster_shares(head.grab("tele"), [sign])[0][0] == pytest.approx(0.8, abs=0.025)
