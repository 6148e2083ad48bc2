import ctypes
import ctypes.util
import shutil
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

from fovsim.head import HeadError, Rig
from fovsim.head.rig_file import RigFile
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.inputs.settings import merge
from hw_bridge.cameras.bayer import TILES, demosaic, mosaic
from hw_bridge.cameras.dc1394.bindings import PROTOTYPES, CameraId, CameraList, Constant, Library, VideoFrame
from hw_bridge.check.cameras import check_frame_rate
from hw_bridge.clock import VirtualClock
from hw_bridge.emulators.devices import DEFAULT_HARDWARE, EmulatedDevices, Emulator
from hw_bridge.settings import Hardware, hardware_of

STRUCTS = {
    "dc1394camera_id_t": CameraId,
    "dc1394camera_list_t": CameraList,
    "dc1394video_frame_t": VideoFrame,
}
needs_library = pytest.mark.skipif(
    not (Path("/usr/include/dc1394/dc1394.h").exists() and shutil.which("gcc")),
    reason="needs gcc and libdc1394-dev",
)


def c_type(kind):
    names = {
        None: "void",
        ctypes.c_char_p: "const char *",
        ctypes.c_float: "float",
        ctypes.c_uint64: "uint64_t",
    }
    names |= {
        ctypes.c_uint32: "uint32_t",
        CameraList: "dc1394camera_list_t",
        VideoFrame: "dc1394video_frame_t",
    }
    return names.get(kind) or f"{c_type(kind._type_)} *"


@needs_library
def test_constants_structs_and_prototypes_match_the_headers(tmp_path):
    facts = [f"DC1394_{name} == {value}" for name, value in Constant.__members__.items()]
    for name, struct in STRUCTS.items():
        facts.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
        for member, _ in struct._fields_:
            field = getattr(struct, member)
            facts += [
                f"offsetof({name}, {member}) == {field.offset}",
                f"sizeof((({name} *)0)->{member}) == {field.size}",
            ]
    for name, kinds in PROTOTYPES.items():
        # ctypes cannot tell handles apart, nor an enum from an int: the real prototype must be one of these.
        choices = {ctypes.c_void_p: ("dc1394_t *", "dc1394camera_t *"), ctypes.c_int: ("int", "unsigned")}
        choices[ctypes.POINTER(ctypes.c_uint32)] = "uint32_t *", "const uint32_t *"
        signatures = [[]]
        for kind in kinds:
            signatures = [
                [*known, choice] for known in signatures for choice in choices.get(kind) or [c_type(kind)]
            ]
        tests = (
            f"__builtin_types_compatible_p(typeof(dc1394_{name}), {result}({', '.join(arguments) or 'void'}))"
            for result, *arguments in signatures
        )
        facts.append(" || ".join(tests))
    lines = [f'_Static_assert({fact}, "{fact[:70]}");' for fact in facts]
    (tmp_path / "check.c").write_text(
        "\n".join(["#include <stddef.h>", "#include <dc1394/dc1394.h>", *lines])
    )
    result = subprocess.run(["gcc", "-fsyntax-only", tmp_path / "check.c"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[:2000]


@needs_library
def test_the_real_library_has_every_symbol_and_splits_eyes_as_we_do():
    library = Library()
    assert b"bandwidth" in library.call("error_get_string", Constant.NO_BANDWIDTH)
    real = ctypes.CDLL(ctypes.util.find_library("dc1394"))
    raw, split = np.random.default_rng(0).integers(0, 256, (2, 8, 20), np.uint8)
    real.dc1394_deinterlace_stereo(*(array.ctypes.data_as(ctypes.c_void_p) for array in (raw, split)), 10, 16)
    assert np.array_equal(split.reshape(2, 8, 10), [raw[:, 0::2], raw[:, 1::2]])
    for number, tile in enumerate(("RGGB", "GBRG", "GRBG", "BGGR"), 512):  # the order of dc1394color_filter_t
        raw, theirs = np.tile(np.uint8([[10, 70], [130, 250]]), (4, 4)), np.zeros((8, 8, 3), np.uint8)
        pointers = (array.ctypes.data_as(ctypes.c_void_p) for array in (raw, theirs))
        assert real.dc1394_bayer_decoding_8bit(*pointers, 8, 8, number, 2) == 0  # bilinear
        assert np.array_equal(mosaic(theirs, tile)[2:6, 2:6], raw[2:6, 2:6])


@pytest.mark.parametrize("tile", TILES)
def test_demosaicing_is_truer_than_opencvs(data, tile):
    photograph = read_image(data / "stereo" / "cones" / "left.png")[:, :-1].copy()  # odd sides
    raw = mosaic(photograph, tile)
    theirs = cv2.cvtColor(raw, getattr(cv2, f"COLOR_Bayer{tile}2RGB"))
    assert cv2.PSNR(photograph, demosaic(raw, tile)) > cv2.PSNR(photograph, theirs) + 2


@pytest.mark.parametrize("tile", TILES)
@pytest.mark.parametrize("models", [("bumblebee2", "dragonfly2"), ("bumblebee", "dragonfly")])
def test_eyes_and_colours_arrive_where_they_belong(make_bench, models, tile):
    bench = make_bench(hardware={"stereo": {"model": models[0]}, "tele": {"model": models[1]}}, tile=tile)
    head = bench.open_head()
    for name, frame in zip(("left", "right", "tele"), (*head.grab_stereo(), head.grab("tele")), strict=True):
        assert (frame.image == bench.colours[name]).all()
    assert [camera.packet for camera in bench.cameras.values()] == [2560, 1280]


def test_settings_correct_a_camera_that_misleads(make_bench):
    hardware = {"stereo": {"swap_eyes": True, "bayer": "BGGR", "shutter_seconds": 0.002}}
    bench = make_bench(hardware=hardware, eyes_crossed=True, tile="BGGR", reported_tile="GRBG")
    assert (bench.open_head().grab("right").image == bench.colours["right"]).all()
    assert bench.cameras["stereo"].shutter == 0.002


def test_the_emulated_ring_goes_stale_and_its_stamps_wrap(make_bench):
    bench = make_bench()
    bench.open_head()
    camera, started = bench.cameras["tele"], bench.clock.now()
    bench.clock.sleep(8.02)
    frame = camera.dequeue()
    camera.pixels(frame)
    assert bench.exposures[-1][2] == pytest.approx(started)
    assert bench.clock.wall() - frame.timestamp / 1e6 < 0.02


@pytest.mark.parametrize("idle", [0, 0.05, 1, 7.9, 8.0, 16.01])
def test_a_frame_was_exposed_after_the_call_and_after_settling(make_bench, idle):
    bench = make_bench()
    head = bench.open_head()
    head.wait(idle)
    asked = bench.clock.now()
    head.grab("left")
    assert bench.exposures[-1][2] > asked
    head.move_to(0.2, 0.1, wait=False)
    frame = head.grab("tele")
    assert np.array(bench.exposures[-1][1]) == pytest.approx(np.array([frame.pose] * 3), abs=1e-9)


@pytest.mark.parametrize(("model", "rate"), [("dragonfly2", 20), ("dragonfly", 15)])
def test_check_asks_for_a_frame_rate_that_the_cameras_have(make_bench, model, rate):
    bench = make_bench(hardware={"tele": {"model": model}})
    head = bench.open_head()
    bench.cameras["tele"].period = 1 / 20  # as in poor light
    assert check_frame_rate(head).changes == {"frame_rate": rate}


def sensors(size):
    return {name: {"resolution": size} for name in ("left", "right", "tele")}


@pytest.mark.parametrize("window", [None, (192, 144), (0, 0)])
def test_a_larger_sensor_puts_a_point_where_the_frames_camera_says(window):
    true, point = Rig(**sensors((1024, 768))), np.array([3, 0.08, 1.35])

    def draw(name, poses, start, length):
        x, y = true.camera(name).project(point, poses[1])
        spot = np.outer(*(np.exp(-(((np.arange(n) - at) / 6) ** 2)) for n, at in ((768, y), (1024, x))))
        return cv2.merge([(255 * spot).astype(np.uint8)] * 3)

    believed = {}
    for name, lens in true.cameras.items() if window else ():  # as a calibration of the window would find
        fov = np.degrees(2 * np.arctan(320 / lens.fx))
        believed[name] = {"fov_deg": fov, "principal_point": (lens.cx - window[0], lens.cy - window[1])}
    hardware = Hardware(**merge(DEFAULT_HARDWARE, {name: {"window": window} for name in ("stereo", "tele")}))
    head = EmulatedDevices(Rig(**believed), hardware, Emulator(rig=true), draw, VirtualClock()).open_head()
    for frame in (*head.grab_stereo(), head.grab("tele")):
        moments = cv2.moments(frame.image[..., 1])
        seen = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
        assert frame.image.shape == (480, 640, 3)
        assert seen == pytest.approx(frame.camera.project(point, frame.pose), abs=0.1)
    assert head.rig.frame_rate == pytest.approx(30 if window else 30 / 1.6**2)
    assert check_frame_rate(head).status == "ok"


def test_a_sensors_border_is_left_out_and_another_shape_is_refused(make_bench):
    assert make_bench(rig=sensors((648, 488))).open_head().cameras["tele"].size == (640, 480)
    for size, window in (((1280, 720), None), ((320, 240), None), ((1024, 768), (400, 0))):
        with pytest.raises(HeadError, match=f"sensor has {size[0]}×{size[1]}"):
            make_bench(hardware={"stereo": {"window": window}}, rig=sensors(size)).open_head()


def test_a_node_that_may_not_be_opened_is_named(make_bench, tmp_path, monkeypatch):
    for name in ("fw0", "fw1"):
        (tmp_path / name).touch()
    monkeypatch.setattr("hw_bridge.cameras.dc1394.camera.NODES", tmp_path)
    monkeypatch.setattr("os.access", lambda node, mode: node.name == "fw0")
    bench = make_bench()
    bench.cameras["stereo"].faults.unplugged = 0, 100
    with pytest.raises(HeadError, match=r"may not read and write \S*fw1\. Join"):
        bench.open_head()


def test_cameras_are_chosen_by_guid(make_bench):
    bench = make_bench()
    bench.hardware = bench.hardware.model_copy(
        update={"tele": bench.hardware.tele.model_copy(update={"guid": 7})}
    )
    with pytest.raises(HeadError, match=r"0x0+7\) is not connected. Found: 0x0+1, 0x0+2"):
        bench.open_head()
    assert not bench.cameras["stereo"].is_capturing


@pytest.mark.parametrize(
    ("rig", "hardware", "message"),
    [
        ({"frame_rate": 45}, {}, "5784 of the FireWire bus's 4915"),
        ({"frame_rate": 60}, {}, "Lower frame_rate to 48 or less"),
        ({"frame_rate": 25}, {"tele": {"model": "dragonfly"}}, "7.5, 15, 30"),
        ({}, {"tele": {"guid": "0x01"}}, "same guid"),
        ({}, {"tele": {"model": "bumblebee"}}, "eyes"),
        ({}, {"tele": {"window": [1, 0]}}, "multiple of 2"),
        ({}, {"tele": {"model": "dragonfly", "window": [0, 0]}}, "no window"),
        ({}, {"left": DEFAULT_HARDWARE["tele"]}, "either"),
        ({}, {"ptu": {"port": "spy:///dev/null?file=x"}}, "port"),
        ({}, {"ptu": {"port": "127.0.0.1:4000"}}, "socket://HOST:4000"),
        ({}, {"tele": {"guid": "FILL IN"}}, "fovsim hw list"),
        ({}, {"tele": {"driver": "dc1934"}}, "Did you mean 'dc1394'"),
        ({}, {"base": {"driver": "os:system"}}, "driver"),
    ],
)
def test_impossible_hardware_is_refused_before_it_is_opened(rig, hardware, message):
    sections = {"hardware": merge(DEFAULT_HARDWARE, hardware)}
    with pytest.raises(InputError, match=message):
        hardware_of(RigFile(Path("rig.yaml"), Rig.model_validate(rig), "hardware", sections))
