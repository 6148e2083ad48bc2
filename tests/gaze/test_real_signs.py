"""Whole searches for signs of any size, beside look-alikes and behind things, and in real photographs."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from assets.draw.canvas import Canvas
from benchmarks.snapshots import phone_sample
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.inputs.images import read_image

EXIT = Path(__file__).parents[2] / "assets/signs/exit.png"


def search(target, look_alikes=None, agent_name="predictive", **options):
    scenario = {"extends": "exit_signs", "target": {"count": 2, **target}, "distractors": {"count": 4}}
    scenario |= {"look_alikes": {"images": look_alikes, "count": 2}} if look_alikes else {}
    agent = load_agent(agent_name)
    with make_env(agent, scenario=scenario | options.pop("more", {}), **options) as env:
        return run_episode(env, agent, 3)


def scores(result):
    return result["found"], result["false_positives"], len(result["detections"])


def saved(tmp_path, name, picture):
    picture.save(tmp_path / f"{name}.png")
    return str(tmp_path / f"{name}.png")


@pytest.mark.parametrize(("size", "most_looks"), [(0.09, 6), (0.33, 14), (0.55, 20)])
def test_small_print_is_read_at_any_size_from_a_snapshot(tmp_path, size, most_looks):
    sample = saved(
        tmp_path, "phone", Image.fromarray(phone_sample(read_image(EXIT), np.random.default_rng(1)))
    )
    target = {"size": size, "sample": sample, "placement": "anywhere"}
    result = search(target, "fovsim:signs/exit_print_*")
    assert scores(result) == (2, 0, 2) and result["fixations"] <= most_looks
    assert ["other print at the bottom" in miss["reason"] for miss in result["near_misses"]] == [True, True]


def test_a_sign_of_thirty_degrees_needs_few_looks():
    result = search({"size": 1.5, "placement": "anywhere"})
    assert scores(result) == (2, 0, 2) and result["fixations"] <= 6


def test_a_banner_is_read_to_its_end(tmp_path):
    def banner(last_word):
        canvas = Canvas(2400, 200, "#0a8f4a")
        canvas.text(60, 150, f"KEEP THIS DOOR CLEAR {last_word}", 135, "white", "bold", "ls")
        return saved(tmp_path, last_word, canvas.image())

    assert scores(search({"image": banner("TODAY"), "size": 0.6}, banner("AGAIN"))) == (2, 0, 2)


def test_a_report_says_how_much_was_hidden():
    result = search({"hidden": 0.2})
    assert scores(result) == (2, 0, 2) and all(0.6 < each["visible"] < 0.97 for each in result["detections"])


def test_a_sign_upside_down_is_not_the_target_unless_asked(tmp_path):
    turned = saved(tmp_path, "turned", Image.open(EXIT).rotate(180))
    result = search({}, turned, "kalman")
    assert scores(result) == (2, 0, 2) and "it is upside down" in [
        miss["reason"] for miss in result["near_misses"]
    ]
    assert search({}, turned, "kalman", verifier="sift-any-way-up")["false_positives"] > 0


def test_a_sign_above_the_heads_reach_is_listed():
    result = search({"count": 4}, more={"rig": {"tilt": {"min_deg": -1, "max_deg": 1}}})
    assert len(result["out_of_reach"]) == 4 - result["found"] > 0


def test_two_targets_compete_for_a_place(tmp_path):
    spotted = Image.open(EXIT).convert("RGB")
    ImageDraw.Draw(spotted).ellipse((905, 420, 940, 455), "white")  # too small to reject either for the other
    targets = [{"image": str(EXIT), "count": 2}, {"image": saved(tmp_path, "spotted", spotted), "count": 2}]
    agent = load_agent("predictive")
    with make_env(agent, scenario={"targets": targets, "distractors": {"count": 4}}) as env:
        assert scores(run_episode(env, agent, 0)) == (4, 0, 4)


def test_several_kinds_of_sign_in_a_station_photograph(fovsim_here, data):
    folder, kinds = data / "station_signs", ("gents", "ladies", "coffee", "information")
    options = [part for kind in kinds for part in ("--target", folder / f"samples/{kind}.jpg")]
    result = json.loads(fovsim_here("search", folder / "photos/blue046.jpg", *options, "--json").stdout)
    rows = [line.split(",") for line in (folder / "truth.csv").read_text().splitlines() if "blue046" in line]
    truth = {row[1]: np.reshape(row[2:], (4, 2)).astype(float).mean(0) for row in rows}
    assert sorted(each["label"] for each in result["detections"]) == sorted(truth)
    assert all(np.abs(truth[each["label"]] - each["pixel"]).max() < 30 for each in result["detections"])
