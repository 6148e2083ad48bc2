"""One stereo pair, written as each program writes it, must give the pixels that OpenCV gives."""

import json

import cv2
import numpy as np
import pytest
import yaml

from fovsim.head import Pose
from fovsim.head.rig_file import load_rig_file
from fovsim.inputs.errors import InputError

K1 = np.array([[500.0, 0, 330], [0, 510, 235], [0, 0, 1]])
K2 = np.array([[520.0, 0, 312], [0, 515, 247], [0, 0, 1]])
D1, D2 = np.array([[-0.1, 0.02, 0.001, -0.002, 0]]), np.array([[-0.12, 0.03, -0.001, 0.00001, 0]])
TURN, T = np.array([0.01, -0.02, 0.015]), np.array([[-0.09], [0.001], [0.002]])
R = cv2.Rodrigues(TURN)[0]
R1, R2, P1, P2 = cv2.stereoRectify(K1, D1, K2, D2, (640, 480), R, T)[:4]
STEP = np.block([[R, T], [0, 0, 0, 1]])
PAIR = {"M1": K1, "D1": D1, "M2": K2, "D2": D2, "R": R, "T": T}
EYES = {"left": (K1, D1, R1, P1), "right": (K2, D2, R2, P2)}
POINTS = np.random.default_rng(0).uniform((-1, -0.8, 2), (1, 0.8, 4), (20, 3))  # in the left eye's frame


@pytest.fixture
def load(tmp_path):
    def loaded(calibration, files, **fields):
        for name, text in files.items():
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        (tmp_path / "rig.yaml").write_text(yaml.safe_dump({"calibration": calibration, **fields}))
        return load_rig_file(tmp_path / "rig.yaml").rig

    return loaded


def pixels_of(rig, name):
    axes, origin = rig.camera("left").placement(Pose())
    return rig.camera(name).project(POINTS @ axes.T + origin, Pose())


def expected(name, fisheye=False):
    matrix, distortion = EYES[name][:2]
    points = POINTS @ R.T + T.T if name == "right" else POINTS
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    return project(points[:, None], np.zeros(3), np.zeros(3), matrix, distortion[0, :4])[0].reshape(-1, 2)


def assert_is_the_pair(rig, fisheye=False):
    for name in EYES:
        assert rig.camera(name).size == (640, 480)
        assert pixels_of(rig, name) == pytest.approx(expected(name, fisheye), abs=1e-4)


def storage(entries, suffix="yml"):
    file = cv2.FileStorage(f".{suffix}", cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    for key, value in entries.items():
        file.write(key, value)
    return file.releaseAndGetString()


def as_json(entries):
    return json.dumps(entries, default=np.ndarray.tolist, indent="\t")


def message(eye, keys="kdrp", **changes):
    values = {"header": {"stamp": {"sec": 1, "nanosec": 2}, "frame_id": eye}, "height": 480, "width": 640}
    values |= {"distortion_model": "plumb_bob"}
    values |= {key: matrix.ravel().tolist() for key, matrix in zip(keys, EYES[eye], strict=True)}
    roi = {"x_offset": 0, "y_offset": 0, "height": 0, "width": 0, "do_rectify": False}
    return (
        yaml.safe_dump(values | {"binning_x": 0, "binning_y": 0, "roi": roi} | changes, sort_keys=False)
        + "---\n"
    )


def ini(eye, name):
    lines = ["# oST version 5.0 parameters", "[image]", "width", "640", "height", "480", f"[{name}]"]
    for key, matrix in zip(
        ("camera matrix", "distortion", "rectification", "projection"), EYES[eye], strict=True
    ):
        lines += ["", key, *(" ".join(map(str, row)) for row in matrix)]
    return "\n".join(lines) + "\n"


def kalibr(eye, model="radtan", **more):
    matrix, distortion = EYES[eye][:2]
    return {
        "camera_model": "pinhole",
        "intrinsics": matrix[[0, 1, 0, 1], [0, 1, 2, 2]],
        "distortion_model": model,
        "distortion_coeffs": distortion[0, :4],
        "resolution": [640, 480],
        **more,
    }


def chain(*cameras):
    return yaml.safe_dump(
        json.loads(as_json({f"cam{index}": camera for index, camera in enumerate(cameras)}))
    )


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
@pytest.mark.parametrize(
    "keys",
    [
        "M1 D1 M2 D2 R T",
        "K1 D1 K2 D2 R T",
        "K0 D0 K1 D1 R t",
        "CM1 D1 CM2 D2 R T",
        "cameraMatrix1 distCoeffs1 cameraMatrix2 distCoeffs2 R T",
        "cameraMatrixL distL cameraMatrixR distR rot trans",
        "mtx_left dist_left mtx_right dist_right rotation_matrix translation_vector",
        "left_camera_matrix left_distortion right_camera_matrix right_distortion R T",
    ],
)
def test_opencv_pairs_under_the_names_that_people_use(load, keys, suffix):
    entries = dict(zip(keys.split(), PAIR.values(), strict=True)) | {"E": R, "R1": R1, "P1": P1, "rms": 0.3}
    assert_is_the_pair(load({"stereo": "pair"}, {"pair": storage(entries, suffix)}))


IMU = np.block([[cv2.Rodrigues(np.array([1.0, 2, 0.5]))[0], T * 3], [0, 0, 0, 1]])
ONE_FILE = {
    "rectified only": storage(
        {key: PAIR[key] for key in ("M1", "D1", "M2", "D2")} | {"R1": R1, "R2": R2, "P1": P1, "P2": P2}
    ),
    "rotation vector": storage(PAIR | {"R": TURN}),
    "padded with zeros": storage(
        PAIR | {"D1": np.pad(D1, ((0, 0), (0, 9))), "D2": np.pad(D2, ((0, 0), (0, 3)))}
    ),
    "no header": storage(PAIR).partition("---\n")[2],
    "plain JSON": as_json(PAIR),
    "sections": as_json({"right": {"K": K2, "D": D2}, "left": {"K": K1, "D": D1}, "R": R, "T": T}),
    "INI": ini("left", "narrow_stereo/left") + ini("right", "narrow_stereo/right"),
    "INI, right first": ini("right", "00b09d_right") + ini("left", "00b09d_left"),
    "INI, unnamed": ini("left", "b") + ini("right", "a"),
    "two echoes": message("right") + message("left"),
    "Kalibr": chain(kalibr("left"), kalibr("right", T_cn_cnm1=STEP)),
    "Kalibr, by topic": chain(
        kalibr("right", rostopic="/right/image"),
        kalibr("left", rostopic="/left/image", T_cn_cnm1=np.linalg.inv(STEP)),
    ),
    "Kalibr, by IMU": "%YAML:1.0\n"
    + chain(kalibr("left", T_cam_imu=IMU), kalibr("right", T_cam_imu=STEP @ IMU)),
}
SAVINGS = {
    "plain": str.encode,
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", ONE_FILE)
def test_a_pair_in_one_file(load, kind, saving):
    for calibration in ({"stereo": ["a.txt"]}, {"left": "a.txt", "right": "a.txt"}):
        assert_is_the_pair(load(calibration, {"a.txt": SAVINGS[saving](ONE_FILE[kind])}))


def long_echo(eye):
    later = (message(eye).replace("sec: 1", f"sec: {second}") for second in range(300))
    lost = "A message was lost!!!\n\ttotal count change:1\n\ttotal count: 1---\n"
    return (
        "WARNING: topic [/info] does not appear to be published yet\n" + lost.join(later) + message(eye)[:200]
    )


def headless(eye):
    return "height" + message(eye).partition("height")[2]


def euroc(eye):
    to_body = IMU @ np.linalg.inv(STEP) if eye == "right" else IMU
    return as_json(kalibr(eye, "radial-tangential", T_BS={"cols": 4, "rows": 4, "data": to_body.ravel()}))


@pytest.mark.parametrize(
    "written",
    [message, long_echo, headless, euroc, lambda eye: message(eye, "KDRP"), lambda eye: ini(eye, "camera")],
)
def test_a_file_for_each_eye(load, written):
    files = {eye: written(eye) for eye in EYES}
    assert_is_the_pair(load({"left": "left", "right": "right"}, files))
    assert_is_the_pair(load({"stereo": ["left", "right"]}, files))


def test_two_single_calibrations_and_the_pose_between_them(load):
    files = {eye: storage({"K": EYES[eye][0], "D": EYES[eye][1]}) for eye in EYES}
    files["pose"] = storage({"R": R, "T": T * 1000})
    assert_is_the_pair(load({"stereo": list(files), "unit": 0.001}, files))


@pytest.mark.parametrize(
    "text",
    [
        chain(kalibr("left", "equidistant"), kalibr("right", "equidistant", T_cn_cnm1=STEP)),
        storage(PAIR | {"D1": D1[:, :4].T, "D2": D2[:, :4].T, "fisheye_model": 1}),
        storage(PAIR | {"distortion_model": "fisheye"}, "xml"),
        message("left", distortion_model="equidistant") + message("right", distortion_model="equidistant"),
    ],
    ids=range(4),
)
def test_fisheye_pairs(load, text):
    assert_is_the_pair(load({"stereo": "a"}, {"a": text}), fisheye=True)


def test_a_chain_of_three_places_the_telephoto_too(load):
    files = {
        "a": chain(
            kalibr("right"), kalibr("left", T_cn_cnm1=np.linalg.inv(STEP)), kalibr("right", T_cn_cnm1=STEP)
        )
    }
    with pytest.raises(InputError, match=r"cam0, cam1, cam2. Say which is the left"):
        load({"stereo": "a"}, files)
    rig = load(
        {"stereo": "a", "tele": "a", "names": {"left": "cam1", "right": "cam2", "tele": "cam0"}}, files
    )
    assert_is_the_pair(rig)
    assert pixels_of(rig, "tele") == pytest.approx(expected("right"))


def test_exchanged_cameras_are_refused_until_named(load):
    files = {"a": storage({"M1": K2, "D1": D2, "M2": K1, "D2": D1, "R": R.T, "T": -R.T @ T})}
    with pytest.raises(InputError, match=r"lies to the left.*names"):
        load({"stereo": "a"}, files)
    assert_is_the_pair(load({"stereo": "a", "names": {"left": 2, "right": 1}}, files))


BIG = np.array([[1000.0, 0, 660.5], [0, 1020, 470.5], [0, 0, 1]])  # K1 at 1280×960


@pytest.mark.parametrize(
    "text",
    [
        storage(
            {"image_Width": 1280, "image_Height": 960, "Camera_Matrix": BIG, "Distortion_Coefficients": D1.T},
            "xml",
        ),
        storage({"cameraMatrix": BIG, "dist_coeffs": D1}, "xml").replace(
            "<cameraMatrix", "<cameraResolution>1280 960</cameraResolution><cameraMatrix"
        ),
        storage({"imageSize": np.array([1280, 960], np.int32), "cameraMatrix": BIG, "distCoeffs": D1}),
        as_json({"DIM": [1280, 960], "K": BIG, "D": D1}),
        as_json({"width": 1280, "height": 960, "mtx": BIG, "dist": D1, "roi": [3, 3, 1200, 900]}),
        as_json({"image_size": {"width": 1280, "height": 960}, "camera_matrix": BIG, "dist_coeff": D1}),
    ],
    ids=range(6),
)
def test_one_camera_and_its_size(load, text):
    assert load({"left": "a"}, {"a": text}).camera("left").matrix == pytest.approx(BIG)
    scaled = load({"left": "a"}, {"a": text}, left={"resolution": [640, 480]})
    assert pixels_of(scaled, "left") == pytest.approx(expected("left"))


@pytest.mark.parametrize("size", [(1280, 960), (1280, 720), (800, 600), (752, 480), (640, 360), (320, 240)])
def test_a_file_without_a_size_is_not_taken_for_another_size(load, size):
    files = {
        "a": storage({"K": np.array([[600, 0, size[0] / 2], [0, 600, size[1] / 2], [0, 0, 1]]), "D": D1})
    }
    for fields in ({}, {"left": {"resolution": [1920, 1080]}}):
        with pytest.raises(InputError, match=f"about {size[0]}×{size[1]}.*left.resolution"):
            load({"left": "a"}, files, **fields)
    assert load({"left": "a"}, files, left={"resolution": list(size)}).camera("left").fx == pytest.approx(600)


def test_a_region_of_interest_is_cut_out_and_then_binned(load):
    roi = {"x_offset": 100, "y_offset": 40, "height": 300, "width": 400, "do_rectify": True}
    rig = load({"left": "a"}, {"a": message("left", roi=roi, binning_x=2, binning_y=4)})
    assert rig.camera("left").size == (200, 75)
    # The first binned pixel is centred among the 2×4 that it sums.
    assert pixels_of(rig, "left") == pytest.approx((expected("left") - (100.5, 41.5)) / (2, 4))


def test_a_camera_without_distortion(load):
    for text in (message("left", d=[], r=[0] * 9), chain(kalibr("left", "none", distortion_coeffs=[]))):
        assert not load({"left": "a"}, {"a": text}).camera("left").distorts


def test_four_coefficients_in_a_row_are_read_as_opencv_reads_them_and_remarked_on(load, caplog):
    assert_is_the_pair(load({"stereo": "a"}, {"a": storage(PAIR | {"D1": D1[:, :4], "D2": D2[:, :4]})}))
    assert "not a fisheye's" in caplog.text


REFUSED = {
    "'omni'": chain(kalibr("left", camera_model="omni", intrinsics=[0.8, 500, 500, 320, 240])),
    "'ds'": chain(kalibr("left", "none", camera_model="ds", intrinsics=[0.1, 0.5, 500, 500, 320, 240])),
    "'eucm'": chain(kalibr("left", "none", camera_model="eucm", intrinsics=[0.5, 1, 500, 500, 320, 240])),
    "'fov'": chain(kalibr("left", "fov", distortion_coeffs=[0.9])),
    "model 'omni'": storage(PAIR | {"xi_1": 0.9, "xi_2": 0.9}),
    "may be a fisheye": storage(PAIR | {"D1": D1[:, :4].T}),
    "four distortion": storage(PAIR | {"D1": np.array([[0.01, 0.04, -0.04, 0.007]])}),
    "another does not": storage(PAIR | {"fisheye_model": 1, "distortion_model": "plumb_bob"}),
    "equidistant does not have 5": storage(PAIR | {"fisheye_model": 1, "D1": D1 + 0.01}),
    "0 or 1": storage(PAIR | {"fisheye_model": "perhaps"}),
    "transposed": storage(PAIR | {"M1": K1.T}),
    "skew": storage(PAIR | {"M1": K1 + np.diag([30, 0], 1)}),
    "90 m apart.*unit": storage(PAIR | {"T": T * 1000}),
    "e-05 m apart.*unit": storage(PAIR | {"T": T / 1000}),
    "above the other": storage(PAIR | {"T": T[[1, 0, 2]]}),
    "side by side": message("left") + message("right", p=[500, 0, 320, 0, 0, 500, 240, -45, 0, 0, 1, 0]),
    "with R and T": storage({"M1": K1, "D1": D1, "M2": K2, "D2": D2}),
    "not a rotation": storage(PAIR | {"R": R * 2}),
    "height first": as_json(PAIR | {"image_size": [480, 640]}),
    "not 640×480": message("left", k=BIG.ravel().tolist()),
    "folds": storage(PAIR | {"D1": D1 * (9, 0, 0, 0, 0)}),
    "different calibrations": message("left") + message("left", width=752),
    "repeated": ini("left", "camera") + ini("right", "camera"),
    "decimal marks": ini("left", "camera").replace(".", ","),
    "Kalibr": "Camera.fx: 500\nCamera.k1: 0.1\n",
    "It reads ROS": "%time,field.header.seq\n1,2\n",
    "nested": "a: !!opencv-matrix\nb: " + "- " * 10**5 + "1\n",
    "too deeply": "a: !!opencv-matrix\nb: " + "c: " * 10**5 + "1\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_unsupported_or_ambiguous_is_refused_with_its_cause(load, cause):
    with pytest.raises(InputError, match=rf"pair\.yml.*{cause}"):
        load({"stereo": "pair.yml"}, {"pair.yml": REFUSED[cause]})


@pytest.mark.parametrize("kind", ONE_FILE)
def test_a_damaged_file_gives_a_rig_or_a_message(load, kind):
    rng = np.random.default_rng(0)
    for _ in range(15):
        text, cut = ONE_FILE[kind], rng.integers(len(ONE_FILE[kind]))
        damaged = text[:cut] + rng.choice(list("[]{}:-,0e \n")) + text[cut + rng.integers(40) :]
        try:
            assert load({"stereo": "a.txt"}, {"a.txt": damaged}).camera("left").fx > 0
        except InputError as error:
            assert "a.txt" in str(error) or "rig.yaml" in str(error)
