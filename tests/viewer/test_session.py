"""Steering an episode, without a page."""

import numpy as np
import pytest
from PIL import Image, ImageSequence

from fovsim.cli.animate import animate
from fovsim.inputs.errors import HeadError, InputError
from fovsim.sim.models.shipped import ASSETS
from fovsim.viewer.camera_panels import wide_shot
from fovsim.viewer.choices import Menu


def signs(session):
    truth = session.env.truth
    return sorted((truth.centre(body) for body in truth.bodies("target")), key=lambda centre: centre[0])


@pytest.mark.parametrize("agent", ["kalman", "random"])
def test_each_sign_that_is_pointed_at_is_found(open_session, agent):
    session = open_session(agent)
    for number, centre in enumerate(signs(session), 1):
        eye = np.array([0, 0, 6.0])  # above the ceiling, which must not be in the way
        point = session.room.hit(eye, centre - eye)
        assert np.linalg.norm(point - centre) < 0.02
        session.look_at(point)
        assert len(session.env.referee.found) == number
    assert not session.is_over


def test_after_a_detour_the_agent_searches_the_view_that_it_left(open_session):
    session = open_session("kalman")
    session.look_at(signs(session)[0])  # behind the head
    assert abs(session.search.view.left.pan + session.search.view.left.yaw) > 2
    session.step()
    assert session.search.view.left.pose == (0, 0, 0)
    while not session.is_over:
        session.step()
    assert len(session.env.referee.found) == len(session.search.detections) == 4


@pytest.mark.parametrize(("agent", "pixels_off"), [("predictive", 5), ("kalman", 5), ("kalman", 13)])
def test_a_rough_click_and_one_elsewhere_cost_the_agent_no_sign(open_session, agent, pixels_off):
    session = open_session(agent)
    session.search.scan()
    shot, sign = wide_shot(session), signs(session)[-1]
    x, y = shot.camera.project(sign, shot.pose) + 0.5
    session.look_at(shot.point_under((x + pixels_off) / 640, (y + pixels_off) / 480))
    session.look_at(shot.point_under(0.5, 0.9))
    while not session.is_over:
        session.step()
    assert session.env.referee.rulings == ["true"] * 4


def test_a_gaze_out_of_reach_is_refused_before_anything_moves(open_session):
    session = open_session()
    before = session.search.head.pose()
    with pytest.raises(HeadError, match="tilt of -81°"):
        session.look_at(np.array([0.2, 0, 0]))
    assert session.search.head.pose() == before
    assert session.search.fixations == 0


def test_clicks_are_recorded_and_each_episode_has_its_own_bag(open_session, tmp_path):
    mcap = pytest.importorskip("mcap.reader")
    pytest.importorskip("rosbags")
    session = open_session(record=tmp_path / "run.mcap")
    for centre in signs(session)[:2]:
        session.look_at(centre)
    session.env.close()
    with (tmp_path / "run.mcap").open("rb") as file:
        topics = [channel.topic for _, channel, _ in mcap.make_reader(file).iter_messages()]
    assert sum("tele" in topic and "image" in topic for topic in topics) == session.search.attempts >= 2
    assert sum(topic.endswith("detections") for topic in topics) == 1 + 2  # it starts with an empty list
    assert open_session(record=tmp_path / "run.mcap").env.recorder.path.name == "run.2.mcap"

    replay = open_session(head=str(tmp_path / "run.mcap"))
    assert replay.room is None
    with pytest.raises(HeadError):
        replay.look_at(np.array([3, 1, 0.2]))


@pytest.mark.parametrize(
    "change",
    [{"agent": "my_module:Agent"}, {"agent": "policy.onnx"}, {"scenario": "other.yaml"}, {"seed": -1}],
)
def test_a_page_chooses_only_from_the_lists(room, change):
    menu = Menu.starting_with(room, None, 0)
    with pytest.raises(InputError):
        menu.revised(menu.first, **change)


def test_the_agent_follows_the_scenario_only_to_another_task(room):
    menu = Menu.starting_with(room, "kalman", 0)
    assert menu.revised(menu.first, scenario="look_alikes").agent == "kalman"
    naming = menu.revised(menu.first, scenario="objects")
    assert naming.agent == "recognize"
    assert menu.revised(naming, scenario=room) == menu.first


def test_the_scenario_follows_the_agent_only_to_another_task(room):
    menu = Menu.starting_with(room, "kalman", 0)
    assert menu.revised(menu.first, agent="random").scenario == room
    naming = menu.revised(menu.first, agent="recognize")
    assert naming.scenario == "objects"
    assert menu.revised(naming, agent="kalman") == menu.first
    menu = Menu.starting_with("objects", None, 0)
    assert menu.revised(menu.first, agent="kalman").scenario == "exit_signs"


def test_the_animation_moves_and_replaces_nothing(room, tmp_path, capsys):
    out = tmp_path / "search.webp"
    animate(room, out, steps=1)
    assert "Found 1 of 4, cut off after 1 steps" in capsys.readouterr().out
    with Image.open(out) as film:
        frames = [np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(film)]
    red, green, _ = np.moveaxis(np.array(frames)[[0, -1], -200:, -270:], -1, 0)
    before, after = (green > red + 40).mean((1, 2))  # the green sign, in the telephoto's panel
    assert len(frames) > 4
    assert before == 0
    assert after > 0.15
    with pytest.raises(InputError, match="exists already"):
        animate(room, out)
    with pytest.raises(InputError, match=r"ends in \.webp"):
        animate(room, tmp_path / "search.mp4")


def test_a_click_on_a_photograph_lands_on_its_plane(open_session, tmp_path):
    Image.open(ASSETS / "surfaces/wall_tiles.jpg").resize((800, 600)).save(photo := tmp_path / "wall.png")
    session = open_session(scenario=str(photo), target=ASSETS / "signs/exit.png")
    point = session.room.hit(np.array([-2.0, 0, 2]), np.array([5, 1, -1.0]))
    assert point == pytest.approx((3, 1, 1), abs=1e-3)
    session.look_at(point)
    assert session.fixation.point == pytest.approx(point, abs=0.01)
