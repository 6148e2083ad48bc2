import threading
from collections import deque
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest

from fovsim.head import HeadError, Rig
from fovsim.head.rig_file import RigFile
from fovsim.inputs.errors import InputError
from hw_bridge.cameras.device import Stream
from hw_bridge.cameras.genicam.camera import GenICamCamera, GenICamSettings
from hw_bridge.cameras.genicam.streams import DataStreams
from hw_bridge.cameras.opencv import OpenCvCamera, OpenCvSettings
from hw_bridge.clock import Clock, VirtualClock
from hw_bridge.settings import hardware_of

TELE = Stream("tele", (320, 200), 20)


class QueueingCapture:
    """As under V4L2: 20 frames a second, delivered 0.1 s late, into four buffers that keep the oldest."""

    def __init__(self, clock):
        self.clock, self.queue, self.next = clock, deque(), 0

    def grab(self):
        if not self.queue:
            self.clock.sleep_until(self.next / 20 + 0.1)
        while self.next / 20 + 0.1 <= self.clock.now():
            self.queue.extend([self.next] if len(self.queue) < 4 else [])
            self.next += 1
        self.exposed = self.queue.popleft() / 20
        return True

    def retrieve(self):
        return True, np.full((200, 320, 3), (1, 2, 3), np.uint8)

    def release(self):
        pass

    def isOpened(self):
        return True

    def set(self, name, value):
        return True


@pytest.mark.parametrize("idle", [0, 0.07, 0.22, 5])
def test_an_opencv_frame_is_fresh_and_rgb(idle):
    clock = VirtualClock()
    capture = QueueingCapture(clock)
    camera = OpenCvCamera(OpenCvSettings(driver="opencv"), TELE, clock, lambda _: capture)
    for _ in range(3):
        clock.sleep(idle)
        asked = clock.now()
        assert camera.grab()[0].rgb()[0, 0].tolist() == [3, 2, 1]
        assert capture.exposed >= asked


def test_a_blocked_opencv_camera_meets_its_deadline():
    capture, release = QueueingCapture(VirtualClock()), threading.Event()
    capture.grab = release.wait
    settings = OpenCvSettings(driver="opencv", timeout_seconds=0.05)
    with closing(OpenCvCamera(settings, TELE, Clock(), lambda _: capture)) as camera:
        for _ in range(2):
            with pytest.raises(HeadError, match="gave nothing"):
                camera.grab()
    release.set()


def test_an_opencv_camera_works_again_once_it_is_plugged_in():
    clock, plugged, opened = VirtualClock(), True, []

    def open_capture(device):
        opened.append(QueueingCapture(clock))
        opened[-1].isOpened = lambda: plugged
        return opened[-1]

    camera = OpenCvCamera(OpenCvSettings(driver="opencv"), TELE, clock, open_capture)
    plugged, opened[0].grab = False, lambda: False
    for message in ("stopped delivering", "cannot be opened"):
        with pytest.raises(HeadError, match=message):
            camera.grab()
    plugged = True
    assert camera.grab() and camera.grab() and len(opened) == 3


def test_one_opencv_device_cannot_be_two_cameras():
    cameras = {"stereo": {"driver": "opencv"}, "tele": {"driver": "opencv", "device": "0"}}
    sections = {"hardware": {"ptu": {"port": "COM3"}, **cameras}}
    with pytest.raises(InputError, match="same device"):
        hardware_of(RigFile(Path("rig.yaml"), Rig(), "hardware", sections))


def test_an_absent_opencv_camera(tmp_path):
    with pytest.raises(HeadError, match=r"hardware\.tele\.device"):
        OpenCvCamera(OpenCvSettings(driver="opencv", device=str(tmp_path / "absent")), TELE, Clock())


@pytest.fixture
def viky(monkeypatch):
    """The `genicam` wheel's virtual cameras, which draw in this process and use no network."""
    pytest.importorskip("harvesters", reason="needs the genicam extra")
    folder = Path(pytest.importorskip("genicam").__file__).parent
    monkeypatch.setenv("GENICAM_GENTL64_PATH", str(folder))

    def open_camera(serial, *features, producer="viky.cti", stream=TELE, **more):
        features = ("Width", 320), ("Height", 200), *features
        settings = GenICamSettings(
            driver="genicam", producer=producer, serial=serial, features=features, **more
        )
        return closing(GenICamCamera(settings, stream, Clock()))

    return open_camera


def test_genicam_streams_from_two_virtual_cameras_at_once(viky):
    with viky(0) as red, viky(2) as blue:
        for camera, channel in ((red, 0), (blue, 2), (red, 0)):
            asked = camera.clock.now()
            shots = camera.grab(3)
            assert asked <= shots[0].time < shots[2].time and not camera.acquirer.is_acquiring()
            assert shots[0].rgb().shape == (200, 320, 3)
            assert shots[0].rgb().mean((0, 1)).argmax() == channel  # each draws a ball of its own colour
            assert not np.array_equal(shots[0].rgb(), shots[2].rgb())


def test_genicam_in_mono_and_side_by_side(viky):
    with viky(1, ("PixelFormat", "Mono8"), stream=Stream("stereo", (160, 200), 20)) as camera:
        shot = camera.grab()[0]
    assert shot.tile == "mono" and [shot.rgb(eye).shape for eye in (0, 1)] == [(200, 160, 3)] * 2


@pytest.fixture
def two_streams(viky, monkeypatch):
    """Makes the blue camera's data stream the red one's second. It sends only if `sending` is true."""
    from harvesters.core import Harvester

    create, state = Harvester.create, SimpleNamespace(sending=True)

    def create_joined(harvester, index):
        red, blue = create(harvester, 0), create(harvester, 2)
        nodes = blue.remote_device.node_map
        nodes.Width.value, nodes.Height.value = TELE.size
        red._data_streams += blue._data_streams
        red._new_buffer_event_monitor_dict |= blue._new_buffer_event_monitor_dict
        blue._data_streams, blue._new_buffer_event_monitor_dict = [], {}
        start, stop = red.start, red.stop
        red.start = lambda: (start(), state.sending and nodes.AcquisitionStart.execute())
        red.stop = lambda: (nodes.AcquisitionStop.execute(), stop())
        return red

    monkeypatch.setattr(Harvester, "create", create_joined)
    return state


@pytest.mark.parametrize(
    ("name", "streams", "channels"),
    [("tele", (), [0]), ("tele", (1,), [2]), ("stereo", (), [0, 2]), ("stereo", (1, 0), [2, 0])],
)
def test_genicam_with_two_streams(viky, two_streams, name, streams, channels):
    two_streams.sending = 2 in channels  # an idle stream must not hold up the other
    with viky(0, stream=Stream(name, TELE.size, 20), streams=streams) as camera:
        for _ in range(2):
            assert [eye[..., :3].mean((0, 1)).argmax() for eye in camera.grab()[0].eyes] == channels
        assert [stream.num_announced for stream in camera.acquirer.data_streams] == [0, 0]


def test_genicam_names_a_stream_that_is_missing_or_silent(viky, two_streams):
    with pytest.raises(HeadError, match="has 2 streams"):
        viky(0, streams=[2])
    two_streams.sending = False
    with viky(0, streams=[1], timeout_seconds=0.1) as camera, pytest.raises(HeadError, match="on stream 1"):
        camera.grab()


def test_genicam_pairs_eyes_by_their_exposure():
    def buffer(number):
        part = SimpleNamespace(data_format="Mono8", width=2, height=1, data=np.uint8([number, number]))
        made = MagicMock(timestamp=10**9 + number * 50 * 10**6, timestamp_frequency=10**9)
        made.payload.components = [part]
        return made

    fetched = [[None, buffer(0)], [buffer(1), buffer(2)], [buffer(2), buffer(3)]]  # each stream loses a frame
    acquirer = MagicMock(data_streams=[0, 1], **{"try_fetch.side_effect": fetched})
    pictures, _ = DataStreams(acquirer, (), Stream("stereo", (2, 1), 20), "").fetch(VirtualClock(), 1)
    assert [picture[0, 0] for picture in pictures] == [2, 2]


def test_genicam_takes_a_number_that_yaml_left_as_text(viky):
    with viky(0, ("AcquisitionFrameRate", "2.5e1")) as camera:
        assert camera.acquirer.remote_device.node_map.AcquisitionFrameRate.value == 25


def test_genicam_mistakes_name_their_remedy(viky):
    with pytest.raises(HeadError, match="Found: 0, 1, 2"):
        viky(9)
    for feature in (("Widht", 1), ("PixelFormat", "Sepia"), ("Width", 10**9), ("Width", "wide")):
        with pytest.raises(HeadError, match=feature[0]):
            viky(0, feature)
    with pytest.raises(InputError, match=r"found: viky\.cti"):
        viky(0, producer="other.cti")
