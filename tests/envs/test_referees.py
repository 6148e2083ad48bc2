"""Reports are judged by where they point, and by their labels."""

import numpy as np
import pytest
from PIL import Image

from fovsim.envs.tasks.referees import SignReferee, Survey, SurveyReferee
from fovsim.gaze.events import Detection
from fovsim.sim.simulation import Simulation

BARE = {
    "room": dict.fromkeys(("doors", "windows", "fixtures", "furniture", "tables", "clutter"), 0),
    "distractors": {"count": 0},
}


def verdict(simulation, aim, point, label="exit"):
    """Of a report of `point`, from a frame aimed at `aim`."""
    head, referee = simulation.head, SignReferee(simulation.truth, leeway=np.radians(3))
    head.move_to(*head.rig.aim(aim)[:2])
    frame = head.grab("tele")
    eye = frame.camera.placement(frame.pose)[1]
    for stretch in (1, 1.3):  # range is not scored, and a second true report counts neither way
        referee.judge(Detection(0, eye + (point - eye) * stretch, 1, frame, label))
    return {(1, 0): True, (0, 2): False}[len(referee.found), referee.false_positives]


def room(**values):
    simulation = Simulation({"extends": "exit_signs", **BARE, **values})
    simulation.reset(0)
    return simulation, simulation.truth.centre(simulation.truth.bodies("target")[0])


def test_a_long_sign_is_found_from_a_frame_of_its_end():
    simulation, centre = room(target={"size": [1.2, 0.1], "count": 1})
    end = centre + np.array([0, 0.55, 0])
    assert verdict(simulation, end, centre)
    assert not verdict(simulation, end, centre, "fire")
    assert not verdict(simulation, end, end + np.array([0, 0.5, 0]))


@pytest.mark.parametrize(("beside", "is_true"), [(0.115, True), (0.17, False)])
def test_the_bare_axis_counts_while_the_frame_holds_half_of_the_sign(beside, is_true):
    simulation, centre = room(target={"count": 1})
    axis = centre + np.array([0, beside, 0])  # the sign ends at 0.1 m, and the frame 0.14 m from its axis
    assert verdict(simulation, axis, axis) == is_true


def test_a_look_alike_beside_a_target_is_false():
    alike = {"images": "fovsim:signs/fire.png", "count": 1}
    simulation, centre = room(target={"size": 0.08, "count": 1}, look_alikes=alike)
    (body,), beside = simulation.truth.bodies("look_alike"), centre + np.array([0, 0.1, 0])
    simulation.world.physics.resetBasePositionAndOrientation(body.id, beside, (0, 0, 1, 0))
    assert verdict(simulation, beside, centre)
    assert not verdict(simulation, beside, beside)


def test_in_a_picture_a_report_must_lie_on_the_sign(tmp_path):
    Image.new("RGB", (1200, 900)).save(path := tmp_path / "hall.png")
    target = {"label": "exit", "places": [{"box": [900, 100, 930, 130]}]}
    simulation = Simulation({"world": {"photo": path}, "target": target})
    simulation.reset(0)
    on, beside = simulation.truth.picture.point_at([(928, 102), (933, 115)])
    assert verdict(simulation, on, on)
    assert not verdict(simulation, beside, beside)


def test_a_survey_may_label_its_targets():
    simulation, _ = room()
    frame = simulation.head.grab("tele")
    places = np.array([[3, 0, 1], [3, 1, 1], [3, 2, 1]])
    targets = [
        {"position": places[0], "label": "lift"},
        places[1],
        {"position": places[2], "label": "unsought"},
    ]
    referee = SurveyReferee(Survey(targets=targets), ["lift", "gents"])
    tallies = []
    for place, label in ((0, "gents"), (0, "lift"), (1, "gents"), (2, "lift")):
        referee.judge(Detection(0, places[place], 1, frame, label))
        tallies.append((len(referee.found), referee.false_positives))
    assert (len(referee.targets), tallies) == (2, [(0, 1), (1, 1), (2, 1), (2, 2)])
