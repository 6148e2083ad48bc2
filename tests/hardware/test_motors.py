"""What plain `Motors` get from the head."""

import math

import numpy as np
import pytest

from fovsim.head import HeadError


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
        head.move_to(2, 0, wait=False)
        head.move_to(-1, 0.3, wait=False)
        frame = head.grab("tele")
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
