"""Rigs that get their wide and narrow views in other ways than the reference rig does."""

import math

import numpy as np
import pytest

from fovsim.experiments.policy_file import Geometry
from fovsim.head import Pose, Rig
from fovsim.head.rig_file import load_rig_file
from fovsim.inputs.errors import InputError
from hw_bridge.messages import static_transforms
from hw_bridge.settings import hardware_of

ZOOM = "zoom: {widest_deg: 60, narrowest_deg: 3}\n"
CROP = "crop: {sensor: [3200, 2400]}\n"


def rig_file(tmp_path, text):
    (tmp_path / "rig.yaml").write_text(text)
    return load_rig_file(tmp_path / "rig.yaml")


def test_a_rig_without_the_later_parts_is_dumped_without_them():
    values = Rig().model_dump()
    assert not {"zoom", "crop"} & set(values) and "fixed" not in values["left"]


@pytest.mark.parametrize(
    "text", ["right: null", "left: {fixed: true}\nright: null", ZOOM, ZOOM + "left: null", CROP]
)
def test_every_kind_comes_back_from_its_dump(tmp_path, text):
    rig = rig_file(tmp_path, text).rig
    assert Rig.model_validate_json(rig.model_dump_json()) == rig


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("left: null", "one zoom camera"),
        (ZOOM + "left: null\nright: {fov_deg: 60}", "no 'right'"),
        ("tele: null", "'crop'"),
        (CROP + "tele: {fov_deg: 8}", "tele: null"),
        (CROP + ZOOM, "either"),
        ("tele: {fixed: true}", "must pan and tilt"),
        ("left: {fixed: true}", "only one eye is fixed"),
        ("zoom: {widest_deg: 3, narrowest_deg: 60}", "less than widest_deg"),
        (ZOOM + "tele: {fov_deg: 2}", "usual field"),
        ("zoom: {widest_deg: 90, narrowest_deg: 3, distortion: [-0.9, 0, 0, 0, 0]}", "folds"),
        ("crop: {sensor: [3840, 2160]}", r"as in \[960, 540\]"),
        ("crop: {sensor: [1280, 960], window: [1280, 480]}", "smaller than crop.sensor"),
        ("right: null\ncalibration: {right: right.yaml}", "no right camera"),
    ],
)
def test_a_rig_that_cannot_be_is_refused(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        rig_file(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "cameras", "words"),
    [
        ("", ["left", "tele"], "right: null"),
        ("right: null", ["stereo", "tele"], "Remove hardware.stereo"),
        (ZOOM + "right: null", ["tele"], "left: null"),
        (CROP, ["left", "tele"], "Remove hardware.tele"),
    ],
)
def test_devices_must_match_the_rigs_cameras(tmp_path, text, cameras, words):
    devices = ", ".join(f"{name}: {{driver: opencv, device: {n}}}" for n, name in enumerate(cameras))
    with pytest.raises(InputError, match=words):
        hardware_of(rig_file(tmp_path, f"{text}\nhardware: {{ptu: {{port: x}}, {devices}}}"))


def test_a_crop_sees_what_its_part_of_the_sensor_does():
    rng = np.random.default_rng(0)
    for _ in range(10):
        left = {"principal_point": rng.uniform((300, 220), (340, 260)).tolist(), "rotation_deg": [2, -1, 3]}
        rig = Rig.model_validate({"left": left, "crop": {"sensor": [3200, 2400], "window": [500, 300]}})
        wide, pose = rig.camera("left"), Pose(*rng.uniform(-0.5, 0.5, 3))
        pixels = rng.uniform(0, 300, (5, 2))
        seen = wide.project(rig.camera("tele").back_project(pixels, 2, pose), pose)
        assert (seen + 0.5) * 5 - 0.5 == pytest.approx(pixels + rig.crop.corner(wide), abs=1e-4)


def test_a_zoom_doubles_in_equal_times():
    zoom = Rig(
        zoom={"widest_deg": 90, "narrowest_deg": math.degrees(2 * math.atan(1 / 32)), "seconds": 5}
    ).zoom
    narrowest, widest = zoom.limits
    focals = [1 / math.tan(zoom.field_after(widest, narrowest, seconds) / 2) for seconds in range(7)]
    assert focals == pytest.approx([1, 2, 4, 8, 16, 32, 32])


def test_a_fixed_camera_hangs_from_the_base_and_a_policy_is_told():
    rig = Rig(left={"fixed": True}, right=None)
    links = {t["child_frame_id"]: t["header"]["frame_id"] for t in static_transforms(rig, 0)["transforms"]}
    assert links == {"pivot": "world", "left": "base", "tele": "platform"}
    assert Geometry.of(Rig()).differences(Geometry.of(rig)) == [
        "it has no stereo",
        "its wide camera is fixed",
    ]
