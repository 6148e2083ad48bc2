import json
import re
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

pytest.importorskip("mcap")
pytest.importorskip("rosbags")

from mcap.reader import make_reader
from mcap.writer import Writer

from fovsim.head.protocol import RecordingEndedError
from fovsim.inputs.errors import InputError
from hw_bridge.recording.replay import Recording

ENDLESS_RUN = """
import itertools, resource, signal, sys
sys.path.insert(0, sys.argv[1])
from conftest import JitteryHead
from hw_bridge.recording.recorder import Recorder
if limit := int(sys.argv[3]):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
with Recorder(JitteryHead(), sys.argv[2]) as head:
    for number in itertools.count(1):
        head.grab("tele")
        print(number, flush=True)
"""
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def frames_until_the_end(path):
    head, frames = Recording(path).reset(), []
    with pytest.raises(RecordingEndedError):
        while True:
            frames.append(head.grab("tele").image)
    return frames


def endless_run(request, path, size_limit=0):
    command = [sys.executable, "-B", "-c", ENDLESS_RUN, request.path.parent, path, str(size_limit)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def rewrite(source, destination, change_manifest=dict):
    """As other MCAP tools would: compressed, and in chunks of another size."""
    with source.open("rb") as old, destination.open("wb") as new:
        reader, writer, channels = make_reader(old), Writer(new, chunk_size=3000), {}
        writer.start("ros2")
        for file in reader.iter_attachments():
            is_manifest = file.name == "fovsim.json"
            data = json.dumps(change_manifest(json.loads(file.data))).encode() if is_manifest else file.data
            writer.add_attachment(0, 0, file.name, file.media_type, data)
        for schema, channel, message in reader.iter_messages(log_time_order=False):
            if channel.id not in channels:
                number = writer.register_schema(schema.name, schema.encoding, schema.data)
                channels[channel.id] = writer.register_channel(channel.topic, "cdr", number)
            time = message.log_time
            writer.add_message(channels[channel.id], time, message.data, time, message.sequence)
        writer.finish()
    return destination


@posix_only
def test_kill_9_loses_no_frame_that_the_program_had(request, tmp_path, kit):
    with endless_run(request, tmp_path / "run.mcap") as process:
        try:
            for _ in range(30):
                last = process.stdout.readline()
        finally:
            process.kill()
        had = int([last, *process.stdout.read().split()][-1])
    frames = frames_until_the_end(tmp_path / "run.mcap")
    assert len(frames) in (had, had + 1)
    assert all(np.array_equal(frame, kit.pattern(number)) for number, frame in enumerate(frames))


@posix_only
def test_a_full_disk_stops_the_run_and_keeps_its_frames(request, tmp_path):
    output, errors = endless_run(request, tmp_path / "run.mcap", size_limit=100_000).communicate()
    assert "HeadError: Cannot record to" in errors.splitlines()[-1]
    had = int(output.split()[-1])
    assert had > 5 and len(frames_until_the_end(tmp_path / "run.mcap")) in (had, had + 1)


@settings(max_examples=150)
@given(share=st.floats(0, 1, exclude_max=True), nudge=st.integers(-9, 9), at_chunk=st.booleans())
def test_a_bag_cut_at_any_byte_opens_up_to_its_last_whole_chunk(toured, kit, share, nudge, at_chunk):
    path, seen = toured
    with path.open("rb") as file:
        ends = [c.chunk_start_offset + c.chunk_length for c in make_reader(file).get_summary().chunk_indexes]
    data = path.read_bytes()
    length = ends[int(share * len(ends))] + nudge if at_chunk else int(share * len(data))
    (cut := path.with_name("cut.mcap")).write_bytes(data[:length])
    try:
        recording = Recording(cut)
    except InputError as error:
        assert length < ends[0] and re.search("empty|before its first frame", str(error))
        return
    replayed = []
    with suppress(RecordingEndedError):
        replayed.extend(kit.tour(recording.reset()))
    whole_grabs = sum(end <= length for end in ends[1:5])
    frames, all_frames = ([x for x in run[1:] if isinstance(x[0], bytes)] for run in (replayed, seen))
    assert frames == all_frames[: whole_grabs + bool(whole_grabs)]  # the first grab is of two


@settings(max_examples=150)
@given(st.randoms(use_true_random=True))
def test_a_changed_byte_is_an_error_or_changes_nothing(toured, kit, random):
    path, seen = toured
    data = bytearray(path.read_bytes())
    data[random.randrange(len(data))] ^= random.randrange(1, 256)
    (damaged := path.with_name("damaged.mcap")).write_bytes(data)
    try:
        assert list(kit.tour(Recording(damaged).reset())) == seen
    except InputError as error:
        assert str(damaged) in str(error)


def test_zeros_after_a_power_cut_end_the_recording(toured, tmp_path):
    data = toured[0].read_bytes()
    (tmp_path / "run.mcap").write_bytes(data[: len(data) // 2] + bytes(len(data)))
    head = Recording(tmp_path / "run.mcap").reset()
    assert head.grab_stereo()[0].image.tobytes() == toured[1][1][0]


def test_a_bag_that_another_tool_compressed_still_replays(toured, tmp_path, kit):
    assert list(kit.tour(Recording(rewrite(toured[0], tmp_path / "small.mcap")).reset())) == toured[1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2, "novelty": 1}, "format 2, but this fovsim reads 1. Upgrade"),
        ({"version": None}, "damaged"),
        ({"rig": {"height": -1}}, "rig.height"),
        ({"rig": "/some/rig.yaml"}, "rig: Input should be"),
    ],
)
def test_a_manifest_that_cannot_be_used(toured, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        Recording(rewrite(toured[0], tmp_path / "odd.mcap", lambda manifest: manifest | change))


def test_files_that_are_not_recordings(tmp_path):
    from rosbags import rosbag2

    with rosbag2.Writer(tmp_path / "foreign", version=9, storage_plugin=rosbag2.StoragePlugin.MCAP):
        pass
    (tmp_path / "empty.mcap").touch()
    (tmp_path / "text.mcap").write_text("left: {fov_deg: 80}")
    (tmp_path / "folder.mcap").mkdir()
    expected = {"foreign/foreign": "not recorded by fovsim", "empty": "is empty", "text": "not an MCAP"}
    for name, message in {**expected, "folder": "no such file", "absent": "no such file"}.items():
        with pytest.raises(InputError, match=message):
            Recording(tmp_path / f"{name}.mcap")


def test_the_missing_extra_is_named(monkeypatch, toured):
    from fovsim.head.rig_file import find_head

    for name in list(sys.modules):
        if name.startswith("hw_bridge.recording"):
            monkeypatch.delitem(sys.modules, name)
        elif name.split(".")[0] in ("mcap", "rosbags"):
            monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delattr("hw_bridge.recording")
    with pytest.raises(InputError, match=r"pip install '\.\[bags\]'"):
        find_head(toured[0])
