import cv2
import numpy as np
import pytest
import yaml

import fovsim
from fovsim.head import Pose
from fovsim.head.calibration.reading import read_calibration
from fovsim.head.rectify import Rectifier
from fovsim.head.rig_file import load_rig_file
from fovsim.inputs.errors import InputError

MATRIX = np.array([[500.0, 0, 330], [0, 510, 235], [0, 0, 1]])
POINTS = np.random.default_rng(0).uniform((-0.9, -0.6, 2), (0.9, 0.6, 4), (50, 3))  # in the optical frame


def write(path, **values):
    path.write_text(yaml.safe_dump(values))
    return path


def camera_info(path, coefficients=(0, 0, 0, 0, 0), **changes):
    values = {
        "image_width": 640,
        "image_height": 480,
        "camera_matrix": {"data": MATRIX.ravel().tolist()},
        "distortion_coefficients": {"data": list(coefficients)},
    }
    return write(path, **values | changes)


def rig_with(folder, **calibration):
    names = {
        key: value if isinstance(value, list | float) else str(value) for key, value in calibration.items()
    }
    return load_rig_file(write(folder / "rig.yaml", calibration=names)).rig


def in_world(rig, points):
    axes, origin = rig.camera("left").placement(Pose())
    return points @ axes.T + origin


def opencv_pixels(points, matrix, distortion, turn=(0, 0, 0), shift=(0, 0, 0)):
    pose = np.array(turn, float), np.array(shift, float)
    return cv2.projectPoints(points, *pose, matrix, np.array(distortion, float))[0].reshape(-1, 2)


@pytest.mark.parametrize(
    ("folder", "size", "focal", "baseline"),
    [
        ("lcsr", (640, 480), 351.87268, 0.1189),
        ("xb3", (1280, 960), 1642.39674, 0.1201),
        ("rtabmap", (752, 480), 458.654, 0.1101),
    ],
)
def test_real_ros_pairs_project_as_their_own_matrices_say(data, tmp_path, folder, size, focal, baseline):
    files = {eye: next((data / "calibration" / folder).glob(f"*{eye}*")) for eye in ("left", "right")}
    rig = rig_with(tmp_path, **files)
    left, right = rig.camera("left"), rig.camera("right")
    assert (left.size, left.fx) == (size, pytest.approx(focal))
    rectifier = Rectifier(left, right)
    assert rectifier.baseline == pytest.approx(baseline, abs=1e-4)

    # OpenCV, with the files' rectifications, must put our two projections of a point on one row.
    points, planes = POINTS * (0.5, 0.5, 1), []
    for eye, camera in (("left", left), ("right", right)):
        file, pixels = read_calibration(files[eye]), camera.project(in_world(rig, points), Pose())
        planes.append(
            cv2.undistortPoints(pixels[:, None], file.matrix, file.distortion, R=file.rectification).reshape(
                -1, 2
            )
        )
    assert np.abs(planes[0][:, 1] - planes[1][:, 1]).max() * focal < 0.05
    assert baseline / (planes[0][:, 0] - planes[1][:, 0]) == pytest.approx(points[:, 2], rel=0.01)

    # And so must our own rectified pictures.
    pictures = [np.zeros(size[::-1], np.float32) for _ in range(2)]
    for picture, camera in zip(pictures, (left, right), strict=True):
        x, y = camera.project(in_world(rig, points[0]), Pose())
        rows, columns = np.ogrid[: size[1], : size[0]]
        picture += np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 18)
    rows = [cv2.moments(picture)["m01"] / picture.sum() for picture in rectifier.rectify(*pictures)]
    assert rows[0] == pytest.approx(rows[1], abs=0.1)


def test_real_files_without_a_baseline_keep_the_stated_positions(data, tmp_path):
    folder = data / "calibration" / "igvc"
    files = "camera_calib_left.yml", "camera_calib_right.yml", "out_camera_data.xml"
    rig = rig_with(
        tmp_path, **{name: folder / file for name, file in zip(("left", "right", "tele"), files, strict=True)}
    )
    assert [camera.fx for camera in rig.cameras.values()] == pytest.approx(
        [849.637137, 839.38889, 819.990413]
    )
    assert rig.tele.distortion[4] == pytest.approx(-0.12248395) and rig.tele.resolution == (1024, 768)
    assert rig.right.position == (0, -0.06, 0)


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
def test_opencv_stereo_files_in_millimetres(tmp_path, suffix):
    turn, shift, distortion = (0.01, -0.02, 0.015), (-120.0, 1, 2), np.array([[-0.1, 0.02, 0.001, -0.002, 0]])
    contents = {
        "in": {"M1": MATRIX, "D1": distortion, "M2": MATRIX, "D2": distortion / 2},
        "ex": {"R": cv2.Rodrigues(np.array(turn))[0], "T": np.array(shift)[:, None]},
    }
    for name, matrices in contents.items():
        storage = cv2.FileStorage(str(tmp_path / f"{name}.{suffix}"), cv2.FILE_STORAGE_WRITE)
        for key, matrix in matrices.items():
            storage.write(key, matrix)
        storage.release()
    files = [f"in.{suffix}", f"ex.{suffix}"]
    rig = rig_with(tmp_path, stereo=files, unit=0.001)
    expected = opencv_pixels(POINTS, MATRIX, distortion / 2, turn, np.divide(shift, 1000))
    assert rig.camera("right").project(in_world(rig, POINTS), Pose()) == pytest.approx(expected, abs=1e-6)
    with pytest.raises(InputError, match="unit"):
        rig_with(tmp_path, stereo=files)


def test_a_calibration_overrides_its_own_file_and_scales_to_a_stated_resolution(tmp_path):
    camera_info(tmp_path / "left.yaml", ["-1e-05", 0, 0, 0])
    write(
        tmp_path / "a.yaml", left={"resolution": [320, 240], "fov_deg": 30}, calibration={"left": "left.yaml"}
    )
    (tmp_path / "deeper").mkdir()
    rig = load_rig_file(write(tmp_path / "deeper" / "b.yaml", extends="../a.yaml", height=2)).rig
    camera = rig.camera("left")
    assert (camera.fx, camera.fy, camera.cx, camera.distortion[0]) == pytest.approx((250, 255, 164.75, -1e-5))
    assert rig.height == 2 and rig.base is None


def test_the_simulator_becomes_the_twin_of_a_rig_file(tmp_path):
    camera_info(tmp_path / "left.yaml", (-0.2, 0.05, 0, 0, 0))
    values = {"calibration": {"left": "left.yaml"}, "tele": {"fov_deg": 10.8}, "hardware": {"ptu": {}}}
    rig = load_rig_file(write(tmp_path / "rig.yaml", **values)).rig
    with fovsim.open_head(write(tmp_path / "twin.yaml", extends="exit_signs", rig="rig.yaml")) as head:
        assert head.rig.model_dump() == rig.model_dump() and head.rig.base is None
        assert head.grab("left").camera.matrix == pytest.approx(MATRIX)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"version": 2}, "version 1, not 2"),
        ({"extends": "rig.yaml"}, "circular"),
        ({"extends": 3}, "extends"),
        ({"driver": "os:system"}, "cannot name code"),
        ({"hieght": 1}, "height"),
        ({"left": {"principal_point": [900, 1]}}, "principal_point"),
        ({"left": 3, "calibration": {"left": "good.yaml"}}, "left"),
        ({"calibration": {"left": "absent.yaml"}}, "no such file"),
        ({"calibration": {"left": "good.yaml", "stereo": ["good.yaml"]}}, "either"),
        ({"left": {"resolution": [640, 360]}, "calibration": {"left": "good.yaml"}}, "shape"),
        ({"hardwre": {}}, "Did you mean 'hardware'"),
        ({"tele": {"position": [0, 6, 4]}}, "tele.position: .*in metres"),
        ({"tele": {"resolution": "640x480"}}, "in brackets"),
    ],
)
def test_bad_rig_files(tmp_path, values, message):
    camera_info(tmp_path / "good.yaml")
    with pytest.raises(InputError, match=message):
        load_rig_file(write(tmp_path / "rig.yaml", **values))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"camera_matrix": {"data": [0] * 9}}, "uncalibrated"),
        ({"camera_matrix": {"data": [1, 2]}}, "3×3 numbers"),
        ({"camera_matrix": {"data": [float("nan")] * 9}}, "finite"),
        ({"distortion_model": "omni"}, "plumb_bob"),
        ({"distortion_coefficients": {"data": [1]}}, "1 coefficients"),
        ({"roi": {"x_offset": 10}}, "region"),
        ({"image_width": 0}, "size"),
    ],
)
def test_bad_calibration_files(tmp_path, changes, message):
    with pytest.raises(InputError, match=rf"bad\.yaml.*{message}"):
        read_calibration(camera_info(tmp_path / "bad.yaml", **changes))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\0\1\2",
        "%YAML:1.0\nM1: !!opencv-matrix\n  data: [1,",
        "[image]\nwidth\n",
        "%YAML:1.0\na: " + "[" * 10**5,
    ],
    ids=range(5),
)
def test_broken_calibration_files(tmp_path, text):
    (tmp_path / "bad.yml").write_text(text)
    with pytest.raises(InputError, match=r"bad\.yml"):
        read_calibration(tmp_path / "bad.yml")


def test_exchanged_eyes_are_refused(data, tmp_path):
    left, right = sorted((data / "calibration" / "xb3").glob("*.yaml"))
    with pytest.raises(InputError, match="Exchange"):
        rig_with(tmp_path, left=right, right=left)


def test_an_exponent_is_a_number_in_a_drivers_own_options(tmp_path):
    (tmp_path / "rig.yaml").write_text("hardware: {base: {options: {step: 1e-3, name: '1e-3'}}}")
    options = load_rig_file(tmp_path / "rig.yaml").sections["hardware"]["base"]["options"]
    assert options == {"step": 0.001, "name": "1e-3"}
