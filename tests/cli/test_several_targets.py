"""Several signs in a photograph, through the commands. The photograph is made of shipped pictures."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from fovsim.inputs.errors import InputError
from fovsim.report.wording import remarks
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.scenario.samples import gather_samples

EXIT, FIRE, VOLTAGE = (ASSETS / "signs" / f"{name}.png" for name in ("exit", "fire", "voltage"))
CORNERS = {"exit": (500, 300), "fire": (2300, 1700)}
LOOK_ALIKE = 1500, 900
WIDTH, HEIGHT = 180, 126


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hall")
    photo = Image.open(ASSETS / "surfaces/wall_plaster_white.jpg").resize((3000, 2250))
    look_alike = min((ASSETS / "signs").glob("exit_word_*"))
    for path, corner in zip((EXIT, FIRE, look_alike), (*CORNERS.values(), LOOK_ALIKE), strict=True):
        photo.paste(Image.open(path).resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS), corner)
    photo.save(folder / "hall.jpg", quality=95)
    targets = [
        {"label": label, "places": [{"box": [x, y, x + WIDTH, y + HEIGHT]}]}
        for label, (x, y) in CORNERS.items()
    ]
    (folder / "hall.yaml").write_text(json.dumps({"world": {"photo": "hall.jpg"}, "targets": targets}))
    return folder


def middle(corner):
    return pytest.approx((corner[0] + (WIDTH - 1) / 2, corner[1] + (HEIGHT - 1) / 2), abs=4)


def test_signs_are_labelled_and_placed_and_a_replay_says_the_same(hall, fovsim_here, tmp_path):
    pytest.importorskip("mcap")
    targets = "--target", EXIT, "--target", f"<b>={FIRE}", "--target", f"<b>={VOLTAGE}"
    done = fovsim_here(
        "search", hall / "hall.jpg", *targets, "--agent", "bottom-up", "--record", "run.mcap", "--out", "run"
    )
    assert done.returncode == 0, done.stderr
    result = json.loads((tmp_path / "run/result.json").read_text())
    pixels = {each["label"]: each["pixel"] for each in result["detections"]}
    assert pixels == {"exit": middle(CORNERS["exit"]), "<b>": middle(CORNERS["fire"])}
    assert result["targets"] is None and all(each["visible"] > 0.9 for each in result["detections"])
    (miss,) = result["near_misses"]
    assert miss["label"] == "exit" and np.abs(np.subtract(miss["pixel"], LOOK_ALIKE) - 80).max() < 80
    page = (tmp_path / "run/report.html").read_text()
    assert (
        "Near miss for exit" in done.stdout and "Near miss for exit" in page and " &lt;b&gt;</text>" in page
    )

    replayed = json.loads(fovsim_here("search", "--head", "run.mcap", "--json").stdout)
    assert (replayed["detections"], replayed["near_misses"]) == (result["detections"], [miss])


def test_stated_places_score_a_search_and_an_absent_kind_adds_none(hall, fovsim_here):
    done = fovsim_here("search", hall / "hall.yaml", "--target", FIRE, "--target", VOLTAGE, "--json")
    result = json.loads(done.stdout)
    assert (result["targets"], result["found"], result["false_positives"]) == (1, 1, 0)


def test_trials_refuse_a_picture_without_places(hall, fovsim_here):
    done = fovsim_here(
        "trials", hall / "hall.jpg", "--target", FIRE, "--agent", "predictive", "--out", "study"
    )
    assert done.returncode and "'places'" in done.stderr


def test_the_forms_of_a_target(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lift").mkdir()
    a, b, odd = (shutil.copy(FIRE, tmp_path / name) for name in ("lift/a.png", "lift/exit.png", "x=1.png"))
    assert gather_samples(["lift", "x=1.png", EXIT, EXIT]) == {"lift": [a, b], "x=1": [odd], "exit": [EXIT]}
    assert gather_samples("lift/*.png") == {"a": [a], "exit": [b]}
    assert gather_samples(["up=lift/a.png", f"up={b}"]) == gather_samples({"up": "lift"}) == {"up": [a, b]}
    for target, message in (
        ([EXIT, b], "both be labelled 'exit'"),
        ("lift/b.png", "Did you mean 'a.png'"),
        ("=lift/a.png", "a label is one line"),
        ("\udcff=lift/a.png", "a label is one line"),
        ({"up": []}, "at least one picture"),
    ):
        with pytest.raises(InputError, match=message):
            gather_samples(target)


def test_a_summary_says_what_stopped_the_search():
    high = {"position": [3, 0, 4], "direction": {"azimuth_deg": 0, "elevation_deg": 42}}
    budget, reach = remarks({"truncated": True, "out_of_reach": [high]})
    assert "budget" in budget and "reach" in reach and "elevation 42°" in reach
