import json
from functools import partial

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def photo(tmp_path):
    pixels = np.full((300, 400, 3), 128, np.uint8)
    pixels[80:100, 290:310] = (220, 20, 20)
    (tmp_path / "photos").mkdir()
    Image.fromarray(pixels).save(tmp_path / "photos/spot.png")
    return tmp_path / "photos/spot.png"


@pytest.fixture
def saliency(fovsim_here):
    return partial(fovsim_here, "saliency")


@pytest.mark.parametrize("model", ["itti-koch", "stc"])
def test_writes_a_map_and_an_overlay_and_reports_the_peak(saliency, photo, tmp_path, model):
    run = saliency(photo, "--model", model, "--json")
    [result] = json.loads(run.stdout)["images"]
    assert result["peak"] == pytest.approx([300, 90], abs=10)
    heat, overlay = (np.array(Image.open(tmp_path / result[name])) for name in ("map", "overlay"))
    assert heat[90, 300] > 200 > 50 > heat[250, 50]
    assert overlay.shape == (300, 400, 3)


def test_a_damaged_file_fails_the_run_but_not_the_other_pictures(saliency, photo, tmp_path):
    photo.with_name("broken.jpg").write_text("no picture")
    photo.with_name("notes.txt").touch()
    Image.new("L", (9, 9)).save(photo.with_name("blank.png"))
    run = saliency(photo.parent)
    assert run.returncode == 2
    assert all(name in run.stderr for name in ("broken.jpg", "notes.txt"))
    assert "blank.png: nothing stands out" in run.stdout
    assert (tmp_path / "saliency/spot_map.png").exists()


def test_replaces_a_file_only_when_forced(saliency, photo, tmp_path):
    (tmp_path / "map.png").write_text("mine")
    assert "--force" in saliency(photo, "--out", "map.png").stderr
    assert (tmp_path / "map.png").read_text() == "mine"
    assert saliency(photo, "--out", "map.png", "--force").returncode == 0
    assert np.array(Image.open(tmp_path / "map.png")).shape == (300, 400)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "photos/spot.png", "--force"], "replace the input"),
        (["spot.jpg"], "would both write"),
        (["missing.png"], "no such file"),
        (["--model", "itti"], "itti-koch, stc"),
    ],
)
def test_bad_input_gets_a_message_and_writes_nothing(saliency, photo, tmp_path, arguments, message):
    (tmp_path / "spot.jpg").touch()
    before = photo.read_bytes()
    run = saliency(photo, *arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr
    assert photo.read_bytes() == before
    assert not (tmp_path / "saliency").exists()
