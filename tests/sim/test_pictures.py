"""Photographs and panoramas as worlds, against plain geometry."""

import math

import cv2
import numpy as np
import pytest
from PIL import Image

import fovsim
from fovsim.gaze.view import View
from fovsim.head import Pose
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image, upright_size
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.simulation import Simulation

NO_NOISE = {"shot_noise": 0, "read_noise": 0}


def blotches(width, height):
    coarse = np.random.default_rng(0).integers(0, 256, (height // 12, width // 12, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


@pytest.fixture
def saved(tmp_path):
    def save(pixels, name="picture.bmp", **options):
        Image.fromarray(pixels).save(tmp_path / name, **options)
        return tmp_path / name

    return save


def point_of(pixel, size):
    """Where a pixel stands: on a sphere of 3 m if the picture is 2:1, else on a plane 3 m ahead."""
    (x, y), (width, height) = np.add(pixel, 0.5), size
    if width == 2 * height:
        azimuth, elevation = math.pi - math.tau * x / width, math.pi / 2 - math.pi * y / height
        way = math.cos(azimuth), math.sin(azimuth), math.tan(elevation)
        return 3 * math.cos(elevation) * np.array(way) + (0, 0, 1.3)
    scale = 3 * math.tan(math.radians(32.5)) / (max(size) / 2)
    return np.array([3, (width / 2 - x) * scale, 1.3 + (height / 2 - y) * scale])


def aim_at(head, point):
    yaw = math.atan2(point[1], point[0]) if head.rig.base else 0
    head.turn_to(yaw)
    head.move_to(*head.rig.aim(point, yaw)[:2])


@pytest.mark.parametrize(
    ("size", "pixels"),
    [
        ((1200, 900), [(4, 4), (1195, 450), (600, 895)]),
        ((900, 1200), [(450, 4), (895, 1195), (4, 600)]),
        ((2400, 1200), [(1200, 600), (4, 420), (2395, 850), (500, 500)]),
    ],
)
def test_every_camera_sees_a_dot_where_geometry_puts_it(saved, size, pixels):
    picture = np.full((size[1], size[0], 3), 128, np.uint8)
    for pixel in pixels:
        cv2.circle(picture, pixel, 3, (255, 128, 128), -1)
    with fovsim.open_head({"extends": saved(picture), "sensor": NO_NOISE}) as head:
        assert (head.rig.base is None) == (size[0] != 2 * size[1])
        for pixel in pixels:
            aim_at(head, point := point_of(pixel, size))
            for name, reach in (("tele", 100), ("left", 6), ("right", 6)):
                frame = head.grab(name)
                expected = frame.camera.project(point, frame.pose)
                patch = cv2.getRectSubPix(frame.image, (2 * reach + 1,) * 2, expected.tolist())
                dot = cv2.moments(cv2.subtract(patch[..., 0], patch[..., 1]))
                assert np.divide([dot["m10"], dot["m01"]], dot["m00"]) == pytest.approx([reach] * 2, abs=0.3)
                assert name != "tele" or np.abs(expected - (319.5, 239.5)).max() < 5


@pytest.mark.parametrize("size", [(1200, 900), (2400, 1200)])
def test_stereo_agrees_with_the_distance(saved, size):
    with fovsim.open_head(saved(blotches(*size))) as head:
        view = View(*head.grab_stereo(), 0)
        for shift in ((0, 0), (200, -120), (-190, 100)):
            point = point_of(np.divide(size, 2) + shift, size)
            measured = view.point_at(tuple(view.left.camera.project(point, Pose())))
            assert np.linalg.norm(measured - point) < 0.08


def test_the_telephoto_resolves_stripes_that_the_wide_view_averages(saved):
    stripes = np.tile(np.array([30, 30, 230, 230], np.uint8), (2100, 700))
    with fovsim.open_head({"extends": saved(stripes), "sensor": NO_NOISE}) as head:
        wide, tele = head.grab("left").image, head.grab("tele").image
    assert (tele.min(), tele.max()) == pytest.approx((30, 230), abs=2)
    assert np.abs(wide[100:380, 120:520].astype(int) - 130).max() <= 12
    assert (wide[:, :80] == 128).all()


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_a_picture_stands_upright(saved, suffix, orientation):
    (exif := Image.Exif())[0x0112] = orientation
    path = saved(blotches(96, 48), f"turned.{suffix}", exif=exif)
    assert upright_size(path) == read_image(path).shape[1::-1] == ((48, 96) if orientation > 4 else (96, 48))
    assert bool(load_scenario(path).world.panorama) == (orientation < 5)


@pytest.mark.parametrize("renderer", ["raster", "bullet"])
def test_stated_signs_are_targets_and_can_be_hidden(saved, renderer):
    path = saved(blotches(1200, 900))
    corners = [[760, 240], [700, 200], [700, 240], [760, 200]]
    targets = [
        {"label": "lift", "places": [{"corners": corners}], "hidden": 0.25},
        {"label": "gents", "places": [{"box": [100, 500, 160, 540]}]},
        {"label": "absent", "sample": path},
    ]
    simulation = Simulation({"world": {"photo": path}, "targets": targets}, renderer)
    head, truth = simulation.reset(0), simulation.truth
    signs = truth.bodies("target")
    assert [sign.item.label for sign in signs] == ["lift", "gents"]
    for sign, middle, share in zip(signs, [(730, 220), (130, 520)], [0.75, 1], strict=True):
        assert truth.centre(sign) == pytest.approx(point_of(middle, (1200, 900)))
        aim_at(head, truth.centre(sign))
        assert truth.poster_shares(head.grab("tele"), [sign])[0][0] == pytest.approx(share, abs=0.03)
    simulation.close()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"world": {"photo": None, "panorama": "picture.bmp"}}, "twice as wide"),
        ({"world": {"photo": "tiny.png"}}, "each side must be 32"),
        ({"world": {"photo": "text.jpg"}}, "not a readable image"),
        ({"target": {"image": "picture.bmp"}}, "Give it as 'sample'"),
        ({"target": {"label": "a", "places": [{"box": [50, 50, 20, 20]}]}}, "not a corner with a width"),
        ({"target": {"label": "a", "places": [{"box": [0.1, 0.1, 0.3, 0.3]}]}}, "Give pixels"),
        ({"target": {"label": "a", "places": [{"box": [10, 100, 30, 118]}]}}, "120 × 96 px"),
        ({"exhibits": {}}, "need a generated room"),
    ],
)
def test_mistakes_are_named(saved, tmp_path, monkeypatch, values, message):
    monkeypatch.chdir(tmp_path)
    saved(blotches(24, 24), "tiny.png")
    (tmp_path / "text.jpg").write_text("not a picture")
    with pytest.raises(InputError, match=message):
        load_scenario(saved(blotches(120, 96)), values)
