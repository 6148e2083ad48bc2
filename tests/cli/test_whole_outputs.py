"""Outputs are replaced whole or not at all."""

import json
import os
import stat
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from fovsim import open_head
from fovsim.experiments import episode
from fovsim.inputs.errors import HeadError, InputError
from fovsim.inputs.writing import Outputs, check_new_folder, whole_folder
from fovsim.sim.models.shipped import ASSETS

SIGN = ASSETS / "signs/exit.png"
ROOM = "extends: exit_signs\nroom: {furniture: 0, clutter: 0}\ntarget: {image: sign.png}"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("room.yaml").write_text(ROOM)
    Path("sign.png").write_bytes(SIGN.read_bytes())
    Path("idle.py").write_text(
        "from fovsim_agents.ranked import Kalman\nclass Idle(Kalman):\n    act = lambda *_: 12"
    )


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "search room.yaml --agent idle:Idle --out out",
        "match sign.png sign.png --out out/drawn.jpg",
        "saliency sign.png --out out",
        "segment sign.png --at 20,20 --out out/mask.png",
        "animate room.yaml --steps 1 --out out/search.webp",
        "hw rig --out out/rig.yaml",
    ],
)
def test_a_full_disk_keeps_the_old_output_and_is_named(fovsim_here, full_disk, command):
    assert fovsim_here(*command.split()).returncode == 0
    largest = max(map(len, contents("out").values()))
    for file in contents("out"):
        file.write_text("old")
    old = contents("out")
    with full_disk(largest - 20):
        run = fovsim_here(*command.split(), "--force")
    assert run.returncode == 2 and contents("out") == old
    assert any(f"{file}: cannot be written (File too large)" in run.stderr for file in old)


def test_two_searches_with_one_out_lose_no_result(fovsim_here, monkeypatch, tmp_path):
    command, run_episode = ("search", tmp_path / "room.yaml", "--agent", "idle:Idle"), episode.run_episode

    def overtaken(*arguments):
        monkeypatch.setattr(episode, "run_episode", run_episode)
        assert fovsim_here(*command, "--out", "out", "--seed", 1).returncode == 0
        return run_episode(*arguments)

    monkeypatch.setattr(episode, "run_episode", overtaken)
    slower = fovsim_here(*command, "--out", "out", "--seed", 2)
    assert slower.returncode == 2 and "report.2.html, result.2.json" in slower.stderr
    results = [Path("out", name).read_text() for name in ("result.json", "result.2.json")]
    assert [json.loads(text)["seed"] for text in results] == [1, 2]
    assert json.loads(results[0])["settings"]["scenario"]["target"]["image"] == "sign.png"
    assert str(tmp_path) not in results[0] and str(ASSETS) not in results[0]


def test_a_recording_is_replaced_only_by_a_finished_one(full_disk):
    pytest.importorskip("mcap")
    from hw_bridge.recording.recorder import Recorder

    (file := Path("out/run.mcap")).parent.mkdir()
    file.write_text("old")
    with open_head("room.yaml") as head:
        head.grab("tele")
        recorder = Recorder(head, file, overwrite=True)
        with full_disk(100_000), pytest.raises(HeadError, match=r"run\.mcap"):
            recorder.grab("tele")
        recorder.finish()
        assert contents("out") == {file: b"old"}
        Recorder(head, file, overwrite=True).finish()
    assert list(contents("out")) == [file] and file.read_bytes().endswith(b"\x89MCAP0\r\n")


@pytest.mark.parametrize("exists", [False, True])
def test_a_folder_appears_whole_or_not_at_all(full_disk, exists):
    if exists:
        Path("new/out/.partial-of-a-killed-run").mkdir(parents=True)
    check_new_folder(out := Path("new/out"))

    def fill():
        with whole_folder(out) as draft:
            (draft / "small").write_text("a")
            (draft / "large").write_text("a" * 200)

    with full_disk(100), pytest.raises(InputError, match="out: cannot be written"):
        fill()
    assert not contents("new") and out.exists() == exists
    fill()
    assert sorted(contents("new")) == [out / "large", out / "small"]


@pytest.mark.skipif(os.name != "posix", reason="needs links, modes and pipes")
def test_links_modes_and_pipes_stay_what_they_are():
    Path("private.png").touch(0o600)
    Path("link.png").symlink_to("private.png")
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    with Outputs() as outputs:
        outputs.picture(Path("link.png"), np.zeros((2, 3), np.uint8))
        outputs.write(Path("pipe"), "text")
    assert Path("link.png").is_symlink() and stat.S_IMODE(Path("private.png").stat().st_mode) == 0o600
    assert Image.open("private.png").size == (3, 2) and os.read(reader, 9) == b"text"
    os.close(reader)
