"""Chessboard calibration on the folders that people have, and the pair's range."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import yaml
from PIL import ExifTags, Image

from benchmarks.hardware_stereo import range_errors
from fovsim.head import Pose, Rig
from fovsim.head.rectify import Rectifier
from fovsim.head.rig_file import load_rig_file
from fovsim.inputs.errors import InputError
from hw_bridge.calibration.corners import find_corners


def save(folder, pairs):
    folder.mkdir()
    for number, pair in enumerate(pairs):
        for eye, picture in zip(("left", "right"), pair, strict=True):
            cv2.imwrite(str(folder / f"{eye}{number}.png"), picture)
    return folder


def test_calibrating_a_real_bumblebee2(hw, data, tmp_path):
    result = json.loads(hw("calibrate", "stereo", data / "bumblebee2", "--square", 0.034, "--json").stdout)
    assert result["baseline"] == pytest.approx(0.119, abs=0.005) and result["pairs"] == 4
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump({"calibration": result["files"]}))
    rig = load_rig_file("rig.yaml").rig
    assert np.subtract(rig.left.position, rig.right.position) == pytest.approx((0, 0.119, 0), abs=0.005)


def test_an_untidy_folder(hw, boards, tmp_path):
    folder = save(tmp_path / "échiquier 1", boards[:3])
    (folder / "left0.png").rename(folder / "Left0.PNG")
    for stray in ("._left1.png", "._right1.png", "Thumbs.db", "left.txt", "right.txt", "right7.png"):
        (folder / stray).write_text("no picture")
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(boards[2][0])).save(folder / "left2.png", exif=exif)
    result = json.loads(hw("calibrate", "stereo", folder, "--square", 0.034, "--json").stdout)
    assert result["baseline"] == pytest.approx(0.12, abs=0.0005)
    assert (result["pairs"], result["skipped"]) == (3, [str(folder / "right7.png")])


def test_corners_in_large_pictures(boards):
    """A board that fills 12 megapixels, and one too small for the first search."""
    corners = find_corners(boards[0][0], (9, 6))
    large = find_corners(cv2.resize(boards[0][0], (4000, 3000), interpolation=cv2.INTER_CUBIC), (9, 6))
    distant = find_corners(cv2.copyMakeBorder(boards[0][0], 0, 2000, 0, 3000, cv2.BORDER_REPLICATE), (9, 6))
    for found in ((large + 0.5) / 6.25 - 0.5, distant):
        assert min(np.abs(found[::step] - corners).max() for step in (1, -1)) < 0.5


def test_chessboard_mistakes(hw, boards, tmp_path):
    save(tmp_path / "blank", np.zeros((3, 2, 48, 64), np.uint8))
    save(tmp_path / "one", boards[:1])
    save(tmp_path / "swapped", [pair[::-1] for pair in boards[:3]])
    save(tmp_path / "moved", [*boards[:3], (boards[3][0], np.roll(boards[3][1], -30, axis=0))])
    save(tmp_path / "turned", [(boards[0][0], np.rot90(boards[0][1])), *boards[1:]])
    for folder, options, message in (
        ("blank", (), "only 0 pairs"),
        ("blank", ("--square", 34), "metres"),
        ("blank", ("--board", "7x7"), "different"),
        ("one", (), "found 1 pairs"),
        ("swapped", (), "swapped eyes"),
        ("moved", (), r"worst in moved.left3\.png"),
        ("turned", (), r"right0\.png: 480×640.*EXIF"),
    ):
        with pytest.raises(InputError, match=message):
            hw("calibrate", "stereo", folder, "--square", 0.034, *options)


def test_rectifying_aligns_rows_and_keeps_an_off_centre_picture():
    left = replace(Rig().camera("left"), cy=200, rotation=(0.02, -0.01, 0))
    right = replace(Rig().camera("right"), position=(0.002, -0.06, 0.003))
    camera = Rectifier(left, right).camera
    point = left.back_project((left.cx, left.height - 10), 2, Pose())
    rows = [replace(camera, position=eye.position).project(point, Pose())[1] for eye in (left, right)]
    assert rows[0] == pytest.approx(rows[1]) and rows[0] < camera.height


def test_range_on_a_middlebury_pair(data):
    errors = range_errors(data / "stereo" / "cones", 300)["fovsim"]
    assert np.nanmedian(errors) < 0.02 and np.mean(errors < 0.05) > 0.6
