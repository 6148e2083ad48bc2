"""The viewer's loop, its port and its command."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest

from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.inputs.errors import HeadError, InputError

viser = pytest.importorskip("viser")

from websockets.exceptions import InvalidStatus  # noqa: E402
from websockets.sync.client import connect  # noqa: E402

from fovsim.viewer.server import listen  # noqa: E402


def status(viewer):
    return viewer._controls.status.content


def get(address, path, **headers):
    with closing(HTTPConnection(urlsplit(address).netloc, timeout=200)) as connection:
        connection.request("GET", urlsplit(address).path + path, headers=headers)
        return connection.getresponse()


@pytest.mark.parametrize(("agent", "head"), [("kalman", None), ("predictive", "emulated")])
def test_playing_gives_the_result_of_a_search(serve, room, wait_until, agent, head):
    policy = load_agent(agent)
    with make_env(policy, scenario=room, head=head) as env:
        result = run_episode(env, policy, 0)
    viewer, _ = serve(agent, head=head)
    viewer._controls._speed.value = 30
    viewer.post("play")
    wait_until(lambda: 'data-state="over"' in status(viewer))
    search = viewer.session.search
    seen = [(found.time, found.position.tolist(), found.score) for found in search.detections]
    assert seen == [(found["time"], found["position"], found["score"]) for found in result["detections"]]
    assert (search.fixations, search.seconds) == (result["fixations"], result["task_seconds"])
    assert f"Found {result['found']} of 4" in status(viewer)
    assert (viewer.session.room is None) == bool(head)


def test_only_its_own_page_is_answered(serve):
    _, address = serve()
    bare, token = address.rsplit("/", 1)
    socket_address, version = address.replace("http", "ws"), [f"viser-v{viser.__version__}"]
    with connect(
        socket_address, origin=bare, subprotocols=version, proxy=None, max_size=None, open_timeout=200
    ) as own:
        assert own.recv()
    for origin in ("http://other.example", "http://127.0.0.1:1", "null"):
        with pytest.raises(InvalidStatus, match="403"):
            connect(socket_address, origin=origin, subprotocols=version, proxy=None, open_timeout=200)
    assert len(token) >= 32
    for other in (bare, f"{bare}/{token[:-1]}", f"{bare}/{'0' * len(token)}"):  # another user of the machine
        with pytest.raises(InvalidStatus, match="403"):
            connect(other.replace("http", "ws"), subprotocols=version, proxy=None, open_timeout=200)
        for path in ("/", "/look?shot=1&slot=0"):
            assert get(other, path, **{"X-Fovsim": "1"}).status == 403
    assert "frame-ancestors 'none'" in get(address, "/").getheader("Content-Security-Policy")
    assert get(address, "/", Host="localhost:9000").status == 200  # as through an SSH tunnel
    assert get(address, "/", Host="other.example").status == 403
    assert get(address, "/?websocket=elsewhere").status == 404
    assert get(address, "/look?shot=1&slot=0").status == 404


def test_errors_go_on_the_page_and_the_viewer_goes_on(serve, wait_until, monkeypatch):
    viewer, address = serve()
    get(address, "/look?shot=1&x=left", **{"X-Fovsim": "1"})
    wait_until(lambda: "Click again" in status(viewer))
    viewer.post("point", (0, 0, 9), (0, 0, 1))
    wait_until(lambda: "nothing to look at" in status(viewer))

    def fail(*_):
        raise HeadError("The <b>cable</b> is out.")

    monkeypatch.setattr(viewer.session.search.head, "grab", fail)
    viewer.post("play")
    wait_until(lambda: "The &lt;b&gt;cable&lt;/b&gt; is out." in status(viewer))
    assert 'data-state="paused"' in status(viewer)
    viewer.post("choose", {})
    wait_until(lambda: "0 fixations" in status(viewer) and "cable" not in status(viewer))
    viewer.post("step")
    wait_until(lambda: "Found 1 of 4" in status(viewer))


@pytest.mark.parametrize("head", [None, "emulated"])
def test_training_is_named_and_can_be_cancelled_and_the_page_stays(serve, wait_until, monkeypatch, head):
    def train(training, device, progress):
        for _ in progress(range(10_000), "Learning"):
            time.sleep(0.02)

    monkeypatch.setattr("fovsim.envs.tasks.objects.cached_recognizer", train)
    viewer, _ = serve(head=head)
    before = viewer.session
    viewer.post("choose", {"agent": "recognize"})
    wait_until(lambda: "Training a recogniser for objects" in status(viewer))
    assert viewer._controls._cancel.visible
    viewer.post("cancel")
    wait_until(lambda: "cancelled" in status(viewer))
    assert viewer._controls._choices["agent"].value == "predictive" and "<img" in viewer._panels._wide.content
    assert (viewer.session is before) == (head is None)


def test_false_reports_and_missed_targets_are_named(serve, wait_until):
    viewer, _ = serve("kalman", verifier=lambda image: True, max_steps=1)
    viewer.post("point", (0, 0, 1.3), (1, 0, -0.4))
    wait_until(lambda: "false report: exit" in viewer._panels._tele.content)
    assert "Missed" not in status(viewer)
    viewer.post("step")
    wait_until(lambda: "Missed M3: exit" in status(viewer))
    assert {"false: exit (1)", "missed: exit (M3)"} <= viewer._scene._labels.keys()


class Marked:
    classes_ = ("<i>{1 + 1}</i>", "other")

    def predict_proba(self, images):
        return np.array([[0.99, 0.01]])


def test_a_clicked_object_is_named_and_its_label_stays_text(serve, wait_until):
    viewer, _ = serve(recognizer=Marked())
    truth, eye = viewer.session.env.truth, np.array([0, 0, 6.0])
    behind = min(map(truth.centre, truth.bodies("target")), key=lambda centre: centre[0])
    viewer.post("point", eye, behind - eye)
    wait_until(lambda: "Fixation 1" in viewer._panels._tele.content)
    (detection,) = viewer.session.search.detections
    assert np.linalg.norm(detection.position - behind) < 0.3
    assert "&lt;i&gt;{1 + 1}&lt;/i&gt;" in viewer._panels._tele.content
    assert Marked.classes_[0] not in viewer._panels._tele.content


def test_a_busy_port_is_a_message(fovsim_command):
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        run = fovsim_command("view", "--port", port)
    assert run.returncode == 2
    assert run.stderr.startswith(f"Error: Cannot serve on 127.0.0.1, port {port}")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a screen")
def test_gui_without_a_screen_is_a_message(monkeypatch):
    from fovsim.viewer.bullet_window import BulletWindow

    monkeypatch.delenv("DISPLAY", raising=False)
    with pytest.raises(InputError, match="DISPLAY is not set"):
        BulletWindow()


def test_the_window_s_copy_of_the_room_is_the_same_room(open_session):
    from fovsim.head import Pose
    from fovsim.sim.world.bullet import World
    from fovsim.viewer.bullet_window import Mirror

    session, mirror = open_session(), Mirror(World(visuals=True))
    mirror.build(session.env.source.scenario, 0)
    mirror.pose(pose := Pose(0.4, -0.2, 1.0), 0.0)
    copy, world = mirror.world, session.room.world
    assert [copy.link_pose(b.id) for b in copy.bodies] == [world.link_pose(b.id) for b in world.bodies]
    telephoto = copy.link_pose(copy.robot, 5)[0]
    assert np.allclose(telephoto, session.search.head.rig.camera("tele").placement(pose)[1], atol=1e-5)
    copy.close()


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_closes_the_head_and_its_recording(room, tmp_path):
    pytest.importorskip("rosbags")
    command = [sys.executable, "-m", "fovsim", "view", room, "--port", "0", "--record", "run.mcap"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}

    def heed_ctrl_c():  # a background job inherits "ignore"
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, cwd=tmp_path, preexec_fn=heed_ctrl_c, **pipes) as process:
        first_line = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=200)
    assert re.search(r"http://127\.0\.0\.1:\d+/\w{48} ", first_line), errors
    assert process.returncode == 0
    assert "Traceback" not in errors
    assert (tmp_path / "run.mcap").read_bytes().endswith(b"\x89MCAP0\r\n")  # only a closed bag ends so
