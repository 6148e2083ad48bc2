"""What plain `Motors` get from the head."""

import math
import re
import threading
from pathlib import Path
from socketserver import StreamRequestHandler, TCPServer

import numpy as np
import pytest
import yaml

from fovsim.head import HeadError
from fovsim.inputs.errors import InputError
from fovsim.inputs.settings import merge
from hw_bridge import opening

PAGE = (Path(__file__).parents[2] / "docs" / "motors.md").read_text(encoding="utf-8")


def own(**settings):
    return {"ptu": None, "motors": settings}


def test_signs_and_zeros_are_the_rig_files_business(make_bench):
    bench = make_bench(hardware=own(pan_sign=-1, tilt_zero_deg=10), pan_sign=-1)
    with bench.open_head() as head:
        head.move_to(0.5, -0.2)
        assert head.mount.motors.angles() == pytest.approx((-0.5, math.radians(10) - 0.2), abs=1e-3)
        assert head.grab("tele").pose == pytest.approx(bench.true_pose(bench.clock.now()))
        assert head.pose() == pytest.approx((0.5, -0.2, 0), abs=1e-3)


def test_a_frame_waits_for_the_zoom(make_bench):
    bench = make_bench(hardware=own())
    with bench.open_head() as head:
        head.mount.start_zoom(12)
        head.mount.finish_move()
        assert bench.unit.true_zoom(bench.clock.now()) == head.mount.zoom() == 12
        head.mount.start_zoom(40)
        with pytest.raises(HeadError, match="zoom stops at 20"):
            head.mount.finish_move()


def test_motors_with_no_sensor_are_given_the_rigs_time(make_bench):
    bench = make_bench(hardware=own())
    with bench.open_head() as head:
        shafts = bench.unit.pan, bench.unit.tilt
        head.mount.motors.angles = lambda: [math.radians(s.target * s.step_deg) for s in shafts]
        for _ in range(20):
            head.move_to(2, 0, wait=False)
            head.move_to(-1, 0.3, wait=False)
        frame = head.grab("tele")
    assert head.now() < 5
    assert np.abs(np.subtract(bench.exposures[-1][1], frame.pose)).max() < 1e-9


@pytest.mark.parametrize(
    ("method", "broken", "message"),
    [
        ("start_move", lambda *goal: None, "stop at 0.00°, 0.00°, not at 28.65°"),
        ("angles", lambda: (math.nan, 0), "angles nan"),
        ("angles", lambda: open("/dev/no-such-port"), "motors failed"),  # noqa: PTH123, SIM115
        ("angles", lambda noise=np.random.default_rng(0): noise.normal(0, 0.1, 2), "jitter_deg"),  # noqa: B008
    ],
)
def test_failing_motors_are_halted_with_a_message(make_bench, method, broken, message):
    with make_bench(hardware=own()).open_head() as head:
        halts = []
        head.mount.motors.halt = lambda: halts.append(head.now())
        setattr(head.mount.motors, method, broken)
        with pytest.raises(HeadError, match=message):
            head.move_to(0.5, 0)
        assert halts and head.now() < 30


def test_the_manuals_unit(rig_file, monkeypatch):
    heard = []

    class Microcontroller(StreamRequestHandler):
        def handle(self):
            where = b"0 0"
            for line in self.rfile:
                heard.append(line.strip())
                where = line[3:].strip() if line.startswith(b"GO") else where
                self.wfile.write(b"OK " + where + b"\n")

    code, keys = (re.search(rf"```{kind}\n(.*?)```", PAGE, re.DOTALL)[1] for kind in ("python", "yaml"))
    rig_file.write_text(yaml.safe_dump(merge(yaml.safe_load(rig_file.read_text()), yaml.safe_load(keys))))
    monkeypatch.chdir(rig_file.parent)
    with TCPServer(("127.0.0.1", 0), Microcontroller) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        exec(code.replace("/dev/ttyACM0", f"socket://127.0.0.1:{server.server_address[1]}"), names := {})
    assert len(code.splitlines()) <= 40 and b"GO 11.500 5.700" in heard and heard[-1] == b"STOP"
    assert names["frame"].pose == pytest.approx((0.2, -0.1, 0), abs=1e-3)


def test_a_rig_file_names_installed_motors(rig_file, make_bench, monkeypatch):
    def open_with(**motors):
        values = merge(yaml.safe_load(rig_file.read_text()), {"hardware": own(**motors)})
        (file := rig_file.with_name("own.yaml")).write_text(yaml.safe_dump(values))
        return opening.open_head(file)

    for motors, message in (
        ({}, "name a driver"),
        ({"driver": "os:system"}, "pattern"),
        ({"driver": "x"}, "Unknown"),
    ):
        with pytest.raises(InputError, match=message):
            open_with(**motors)
    motors = make_bench(hardware=own()).open_head().mount.motors
    monkeypatch.setattr(
        opening, "find_plugin", lambda kind, name: {("motor", "x"): lambda port: motors}[kind, name]
    )
    with open_with(driver="x", options={"port": 1}) as head:
        assert head.mount.motors is motors
