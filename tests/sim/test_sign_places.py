"""Rooms of other shapes, the robot's place, and where signs hang in rooms and panoramas."""

import math
from contextlib import closing

import cv2
import numpy as np
import pytest
from PIL import Image

from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.gaze.view import View
from fovsim.head.camera import bearing
from fovsim.inputs.errors import InputError
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.rooms.layout import lay_out
from fovsim.sim.scenario.loading import load_scenario, with_samples
from fovsim.sim.simulation import Simulation

EXIT = ASSETS / "signs/exit.png"


def plan_of(seed=0, **changes):
    return lay_out(load_scenario("exit_signs", changes), seed)


def face(head, point):
    head.turn_to(bearing(point)[0])
    head.move_to(*head.rig.aim(point, head.pose().yaw)[:2])


def test_the_first_releases_rooms_are_as_they_were():
    items = plan_of(3).items
    assert (len(items), round(float(np.abs([item.position for item in items]).sum()), 6)) == (111, 575.523666)


def test_turning_the_robot_leaves_the_room_as_it_is():
    plain, turned = plan_of(), plan_of(robot={"yaw_deg": 70})
    places = [np.array([item.position for item in plan.items]) for plan in (plain, turned)]
    assert turned.stance.to_world(places[1]) == pytest.approx(places[0])


@pytest.mark.parametrize("shape", ["rectangle", "corridor", "L"])
def test_rooms_are_closed_and_hold_everything_and_their_signs_show_whole(shape):
    size = [[9, 14], [1.6, 2.2] if shape == "corridor" else [6, 9], [2.6, 3]]
    scenario = {
        "extends": "exit_signs",
        "room": {"shape": shape, "size": size},
        "robot": {"position": "anywhere"},
    }
    with closing(Simulation({**scenario, "distractors": {"count": 6}})) as simulation:
        for seed in range(2):
            head, truth, plan = simulation.reset(seed), simulation.truth, simulation.world.plan
            assert all(least < side < most for side, (least, most) in zip(plan.size, size, strict=True))
            assert len(plan.floor_outline) == (6 if shape == "L" else 4) and truth.bodies("lamp")
            for body in truth.bodies():
                for x, y, _ in truth.stance.to_world(truth.corners(body)):
                    assert cv2.pointPolygonTest(np.float32(plan.floor_outline), (x, y), True) > -0.03
            for sign in truth.targets():
                face(head, truth.centre(sign))
                camera = head.rig.camera("left")
                assert (truth.ids(camera.resized(160, 120), head.pose()) >= 0).all()
                assert max(truth.poster_shares(head.grab("tele"), [sign])[0]) > 0.6


@pytest.mark.parametrize("placement", ["anywhere", "ceiling"])
def test_drawn_signs_keep_to_their_ranges(placement):
    ranges = {"distance": [3, 4], "height": [2, 2.3], "slant_deg": [25, 40]}
    room = {"room": {"furniture": 0, "clutter": 0}, "distractors": {"count": 0}}
    plan = plan_of(
        target={**ranges, "placement": placement}, robot={"position": [1, 0.5], "yaw_deg": 20}, **room
    )
    signs = [item for item in plan.items if item.kind == "target"]
    assert len(signs) == 4
    for sign in signs:
        x, y, z = sign.position
        slant = abs(math.degrees(math.remainder(sign.rotation[2] - math.atan2(-y, -x), math.tau)))
        assert 3 <= math.hypot(x, y, z - 1.3) <= 4 and 2 <= z <= 2.3 and 24.9 <= slant <= 40.1
    tops = [item.box[1, 2] for item in plan.items if item.label == "rod"]
    assert tops == pytest.approx([2.8] * 8 * (placement == "ceiling"))


def test_a_stated_sign_is_laid_on_the_wall_that_it_is_near():
    plan = plan_of(target={"places": [[3.1, 1, 1.5], [0, -3.1, 2]]})
    first, second = (item for item in plan.items if item.kind == "target")
    assert (*first.position, abs(first.rotation[2])) == pytest.approx((3.196, 1, 1.5, math.pi))
    assert (*second.position, second.rotation[2]) == pytest.approx((0, -3.096, 2, math.pi / 2))


def test_a_labelled_object_is_a_target(tmp_path, caplog):
    corners = "v 0 -.1 -.07\nv 0 .1 -.07\nv 0 .1 .07\nv 0 -.1 .07\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    (tmp_path / "sign.obj").write_text(f"mtllib sign.mtl\nusemtl face\n{corners}f 1/1 2/2 3/3 4/4\n")
    (tmp_path / "sign.mtl").write_text(f"newmtl face\nmap_Kd {EXIT}\n")
    sign = {"mesh": tmp_path / "sign.obj", "position": [3, 0.5, 1.4], "support": "fixed", "label": "exit"}
    objects = [{**sign, "rotation_deg": [0, 0, 180]}, {**sign, "position": [3, -0.5, 1.4]}]
    room = dict.fromkeys(("doors", "windows", "fixtures", "furniture", "tables", "clutter"), 0)
    scenario = {"room": room, "distractors": {"count": 0}, "objects": objects, "target": {"sample": EXIT}}
    with make_env(agent := load_agent("predictive"), scenario=scenario) as env:
        result = run_episode(env, agent, 0)
    assert (result["targets"], result["found"], result["false_positives"]) == (1, 1, 0)
    assert [each["reason"] for each in result["out_of_sight"]] == ["facing away"]
    Simulation({**scenario, "target": {"sample": EXIT, "count": 0, "label": "way out"}}).close()
    assert "give it 'label: way out'" in caplog.text


@pytest.fixture(scope="module")
def panorama(tmp_path_factory):
    """Blotches: bright and warm in the left half, dim and cool in the right."""
    blotches = cv2.resize(np.random.default_rng(0).uniform(0.5, 1, (256, 512)), (2048, 1024))
    light = np.where(np.arange(2048)[:, None] < 1024, (255, 230, 180), (80, 90, 120))
    Image.fromarray(np.uint8(blotches[..., None] * light)).save(
        path := tmp_path_factory.mktemp("p") / "hall.png"
    )
    return path


def test_signs_in_a_panorama_take_its_light_and_stereo_measures_their_distance(panorama):
    places = {2: (500, 480), 5.5: (1500, 540)}
    targets = [{"image": EXIT, "distance": d, "places": [{"pixel": pixel}]} for d, pixel in places.items()]
    whites = []
    with closing(
        Simulation({"world": {"panorama": panorama}, "robot": {"yaw_deg": 50}, "targets": targets})
    ) as simulation:
        head, truth = simulation.reset(0), simulation.truth
        for sign, (distance, pixel) in zip(truth.targets(), places.items(), strict=True):
            face(head, centre := truth.centre(sign))
            view = View(*head.grab_stereo(), 0)
            x, y = view.left.camera.project(centre, view.left.pose)
            for point in (view.point_at((x, y)), view.point_at((x + 25, y))):
                assert np.linalg.norm(point - head.rig.pivot) == pytest.approx(distance, rel=0.08)
            assert truth.picture.pixel_of(view.point_at((x, y)), head.rig.pivot) == pytest.approx(
                pixel, abs=1.5
            )
            frame = head.grab("tele")
            whites.append(
                np.percentile(frame.image[truth.ids(frame.camera, frame.pose) == sign.id], 95, axis=0)
            )
    warm, cool = whites
    assert warm[0] > warm[2] + 20 and cool[2] > cool[0] + 10 and warm[1] > 2 * cool[1]


def test_a_panorama_hangs_only_what_is_asked_for(panorama):
    def kinds(scenario):
        with closing(Simulation(scenario)) as simulation:
            simulation.reset(0)
            return sorted(body.item.kind for body in simulation.world.bodies)

    world, alikes = {"world": {"panorama": panorama}}, {"images": "fovsim:signs/exit_word_*", "count": 1}
    assert (
        kinds(with_samples(panorama, {"exit": [EXIT]})) == kinds({**world, "target": {"sample": EXIT}}) == []
    )
    counted = load_scenario({**world, "target": {"sample": EXIT, "count": 2}, "look_alikes": alikes})
    assert kinds(counted) == kinds(counted.model_dump()) == ["look_alike", "target", "target"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"room": {"size": [[6, 4], 5, 3]}}, r"\[least, most\]"),
        ({"room": {"shape": "round"}}, "'rectangle', 'corridor' or 'L'"),
        ({"room": {"shape": "L", "size": [4, 4, 3], "arm_width": 4}}, "lower arm_width"),
        ({"room": {"shape": "L"}, "robot": {"position": [4, 4]}}, "robot.position is outside the room"),
        ({"robot": {"position": [3.15, 0]}}, "of a wall"),
        ({"robot": [1, 2]}, "position: "),
        ({"target": {"places": [[9, 0, 1]]}}, "target.places.0 is outside the room"),
        ({"target": {"height": [1, 2], "distance": 9}}, "Widen its distance or height"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(InputError, match=message):
        plan_of(**changes)
