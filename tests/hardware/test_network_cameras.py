"""Cameras by URL: FFmpeg on a loopback server of our own, and the rule for fresh frames on its own."""

import math
import random
import time
from contextlib import closing

import pytest
import yaml
from typer.testing import CliRunner

from benchmarks.stream_server import SIZE, StreamServer, number_in
from fovsim.cli.main import app
from fovsim.head import HeadError
from fovsim.head.rig_file import find_head, load_rig_file
from fovsim.inputs.errors import InputError, without_secrets
from hw_bridge.cameras.device import Stream
from hw_bridge.cameras.network.camera import NetworkCamera
from hw_bridge.cameras.network.reader import Pace
from hw_bridge.cameras.opencv import OpenCvSettings
from hw_bridge.cli.bring_up import RIGS
from hw_bridge.clock import Clock
from hw_bridge.settings import hardware_of

SECRET = "hunter2"


def open_camera(url, **settings):
    settings = OpenCvSettings(driver="opencv", device=url, latency_seconds=0.15, **settings)
    return closing(NetworkCamera(settings, Stream("tele", SIZE, 30), Clock()))


def test_a_backlog_is_passed_over_and_a_stall_is_survived():
    with closing(StreamServer("rtsp", f"{SECRET}@/!")) as server, open_camera(server.url) as camera:
        server.held_until = time.monotonic() + 0.5  # then come frames from before the grab
        time.sleep(0.3)
        asked = time.monotonic()
        assert server.exposed[number_in(camera.grab()[0].rgb())] > asked
        settings, server.held_until = camera.settings, math.inf
        camera.settings = settings.model_copy(update={"timeout_seconds": 0.05})
        with pytest.raises(HeadError, match="no fresh frame"):
            camera.grab()
        camera.settings, server.held_until, asked = settings, 0, time.monotonic()
        assert server.exposed[number_in(camera.grab()[0].rgb())] > asked


def test_a_password_is_printed_nowhere(capfd, monkeypatch):
    monkeypatch.setenv("OPENCV_FFMPEG_LOGLEVEL", "56")
    monkeypatch.setenv("OPENCV_LOG_LEVEL", "DEBUG")
    with closing(StreamServer("http", SECRET)) as server:
        with pytest.raises(HeadError, match="cannot be opened") as caught:
            open_camera(server.url.replace("admin", "guest") + f"?pwd={SECRET}")
        with open_camera(server.url) as camera:
            assert time.monotonic() < server.exposed[number_in(camera.grab()[0].rgb())]
    assert SECRET not in str(caught.value) + "".join(capfd.readouterr())


@pytest.mark.parametrize("is_stamped", [True, False])
@pytest.mark.parametrize("seed", range(20))
def test_no_frame_is_older_than_the_pace_allows(seed, is_stamped):
    """A stream begins with a backlog and jams now and then. Each frame takes a while to decode."""
    draw, pace, arrival, counted = random.Random(seed), Pace(30, 0.1), 0.0, 0
    free_at, decoding = draw.uniform(0, 3), draw.uniform(0.001, 0.02)
    for exposed in (frame / 30 for frame in range(1500)):
        if draw.random() < 0.003:
            free_at = exposed + draw.uniform(0.2, 3)
        arrival = max(arrival, free_at, exposed + draw.uniform(0.05, 0.06)) + decoding
        due = pace.due(arrival, exposed + 1000 if is_stamped else None)
        assert due - exposed < 0.25
        counted += due > -math.inf
    assert counted > 500


@pytest.mark.parametrize(
    "url",
    [
        f"rtsp://admin:{SECRET}@camera.example/1",
        f"RTSP://camera.example/user=admin&password={SECRET}&channel=1.sdp",
        f"rtsps://camera.example:7441/{SECRET}",
        f"http://camera.example/video.cgi?user=admin&pwd={SECRET}",
        f"http://admin:{SECRET}{'x' * 80}@camera.example/",
    ],
)
def test_a_url_in_the_wrong_place_keeps_its_password(url, tmp_path):
    mistakes = (
        {"tele": url},
        {"tele": {"device": [url]}},
        {"tele": {"driver": url}},
        {"tele": {f"device:{url}": None}},
        {"visca": {"port": url}},
    )
    for hardware in mistakes:
        values = {"extends": str(RIGS / "visca.yaml"), "hardware": hardware}
        (tmp_path / "rig.yaml").write_text(yaml.safe_dump(values))
        with pytest.raises(InputError) as caught:
            hardware_of(load_rig_file(tmp_path / "rig.yaml"))
        assert SECRET not in str(caught.value)
    with pytest.raises(InputError) as caught:
        find_head(url)
    assert SECRET not in str(caught.value) + repr(OpenCvSettings(driver="opencv", device=url))


def test_a_searchs_files_hold_no_url(tmp_path, monkeypatch):
    stream_reader = pytest.importorskip("mcap.stream_reader", reason="needs the extra 'bags'")
    monkeypatch.chdir(tmp_path)
    camera = {"device": f"rtsp://admin:{SECRET}@camera.example/1"}
    values = {"extends": str(RIGS / "visca.yaml"), "driver": "emulated", "hardware": {"tele": camera}}
    values |= {"pan": {"min_deg": -1, "max_deg": 1}, "tilt": {"min_deg": -1, "max_deg": 1}}
    (rig := tmp_path / "rig.yaml").write_text(yaml.safe_dump(values))
    result = CliRunner().invoke(app, ["search", "--head", "rig.yaml", "--record", "run.mcap", "--json"])
    assert result.exit_code == 0 and SECRET not in result.output
    written = [path for path in tmp_path.rglob("*.*") if path.is_file() and path != rig]
    assert {".html", ".mcap"} <= {path.suffix for path in written}
    texts = [path.read_bytes() for path in written]
    with (tmp_path / "run.mcap").open("rb") as bag:
        texts += [repr(record).encode() for record in stream_reader.StreamReader(bag).records]
    assert not any(SECRET.encode() in text for text in texts)


def test_other_addresses_are_left_alone():
    text = "at socket://ptu.example:4000 or sony://HOST, in C:/rigs/a=b.yaml; see https://example.org/page"
    assert without_secrets(text) == text
