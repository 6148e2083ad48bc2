import math
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("mcap")
pytest.importorskip("rosbags")

from fovsim.envs.recordings import recorded_run
from fovsim.envs.tasks.choice import resolve_settings
from fovsim.head import HeadError
from fovsim.head.protocol import RecordingEndedError
from fovsim.inputs.errors import InputError
from hw_bridge.recording.recorder import Recorder
from hw_bridge.recording.replay import Recording


def test_every_frame_pose_and_time_comes_back_exactly(toured, kit):
    path, seen = toured
    recording = Recording(path)
    assert list(kit.tour(recording.reset())) == seen == list(kit.tour(recording.reset()))
    assert (recording.rig, recording.settings) == (kit.Head().rig, {"seed": 7})
    assert (recording.file("notes.txt"), recording.file("other")) == (b"hello", None)


def test_a_bag_of_version_1_still_opens(kit):
    path = Path(__file__).with_name("version_1.mcap")
    seen = list(kit.tour(Recording(path).reset()))
    frames = [*seen[1:5], seen[6]]
    sizes = [(48, 32)] * 4 + [(24, 16)]
    assert [frame[0] for frame in frames] == [kit.pattern(*each).tobytes() for each in enumerate(sizes)]
    assert frames[-1][2] == pytest.approx((-0.5, 0.1, 1.0), abs=1e-3)
    assert frames[-1][1] - frames[0][1] == pytest.approx(1.25, abs=0.02)
    assert (recorded_run(path).agent, recorded_run(path).seed) == ("kalman", 7)
    settings = resolve_settings("posters", {"head": path})
    assert (settings.profile, settings.attention) == ("paper", "stc")
    assert np.array_equal(settings.target["target"], [kit.pattern(9)])


def test_reading_the_clock_more_often_keeps_the_replay_in_step(toured):
    head = Recording(toured[0]).reset()
    for _ in range(5):
        head.now(), head.pose()
    assert head.grab_stereo()[0].time == toured[1][1][1]


def test_another_order_gets_the_frames_of_each_gaze(toured, kit):
    head = Recording(toured[0]).reset()
    head.move_to(0.3 + math.radians(0.2), -0.2)
    frames = [head.grab("tele") for _ in range(3)]
    assert frames[0].pan == pytest.approx(0.3, abs=1e-3)  # where it was really taken
    head.move_to(0, 0)
    frames.append(head.grab("right"))
    for frame, number in zip(frames, (2, 3, 2, 1), strict=True):
        assert np.array_equal(frame.image, kit.pattern(number))
    assert (np.diff([frame.time for frame in frames]) > 0).all()
    small = head.grab("left", (12, 8))
    assert small.image.shape == (8, 12, 3) and small.camera == head.rig.camera("left").resized(12, 8)


@pytest.mark.parametrize(
    ("gaze", "grab", "message"),
    [
        ((0.3, -0.18), ("tele",), r"no tele frame at pan 17\.\d+°, tilt -10\.\d+°.*nearest is 1\.1\d° away"),
        ((0.3, -0.2), ("left",), "no left frame at"),
        ((0, 0), ("left", (96, 64)), "no left frame of 96×64 pixels"),
        ((9, 0), ("left",), "Cannot pan"),
    ],
)
def test_a_gaze_that_was_not_recorded_is_refused(toured, gaze, grab, message):
    head = Recording(toured[0]).reset()
    with pytest.raises(HeadError, match=message) as caught:
        head.move_to(*gaze)
        head.grab(*grab)
    assert not isinstance(caught.value, RecordingEndedError)


def test_a_run_that_an_error_broke_off_is_marked_and_its_head_closed(tmp_path, kit):
    with pytest.raises(HeadError), Recorder(real := kit.Head(), tmp_path / "new/run.mcap") as head:
        head.grab("tele")
        head.move_to(9, 0)
    assert real.closed
    replay = Recording(tmp_path / "new/run.mcap").reset()
    replay.grab("tele")
    with pytest.raises(RecordingEndedError, match="cut short"):
        replay.grab("tele")


def test_a_file_is_replaced_only_on_request(tmp_path, kit):
    path = tmp_path / "run.mcap"
    path.write_text("precious")
    with pytest.raises(InputError, match="exists already"):
        Recorder(kit.Head(), path)
    with pytest.raises(InputError, match=r"ends in \.mcap"):
        Recorder(kit.Head(), tmp_path / "run.bag")
    assert path.read_text() == "precious"
    Recorder(kit.Head(), path, overwrite=True).close()
    assert Recording(path).settings == {}


def test_frames_do_not_pile_up_in_memory(tmp_path, kit):
    def peak(head, grabs):
        tracemalloc.start()
        with head:
            for _ in range(grabs):
                head.grab("tele")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peaks = {}
    for grabs in (10, 110):
        path = tmp_path / f"{grabs}.mcap"
        writing = peak(Recorder(kit.Head((160, 120)), path), grabs)
        peaks[grabs] = np.array([writing, peak(Recording(path).reset(), grabs)])
    assert ((peaks[110] - peaks[10]) / 100 < 2000).all()  # bytes for each frame of 57,600
