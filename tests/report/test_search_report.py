from itertools import combinations

import numpy as np
import pytest

from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.report.badges import HEIGHT, Badge, spread
from fovsim.report.log import EpisodeLog
from fovsim.report.page import report_page
from fovsim.report.wording import remarks
from fovsim.vision.match import Match
from fovsim.vision.match_picture import RED, draw_match

ROOM = {"extends": "look_alikes", "room": {"furniture": 0, "tables": 0, "clutter": 0, "fixtures": 0}}


def search(**options):
    with make_env(agent := load_agent("predictive"), scenario=ROOM, max_steps=5, **options) as env:
        env.listeners.append(log := EpisodeLog(env.task.samples))
        result = {
            "scenario": "w" * 80,
            "agent": "",
            "settings": {"profile": ""},
            **run_episode(env, agent, 1),
        }
        return result, report_page(result, log, env.truth)


def test_a_phone_shows_each_rejection_with_its_reason_and_each_miss(on_a_phone):
    result, html = search()
    page = on_a_phone(html)
    listed = page.locator("#rejections li").all_inner_texts()
    assert len(listed) == len(result["near_misses"]) > 0
    for line, miss in zip(listed, result["near_misses"], strict=True):
        card = page.locator(f"#fixation-{line.split()[0]}")
        assert miss["reason"] in line and miss["reason"] in card.inner_text().lower()
    assert page.locator("[id^=missed-]").count() == 4 - result["found"] > 0
    numbers = set(page.locator(".view .badge text").all_text_contents())
    assert numbers == {str(number + 1) for number in range(result["fixations"])}


def test_false_reports_are_told_from_true_ones():
    result, html = search(verifier=lambda image: True)
    assert result["rulings"].count("false") == result["false_positives"] > 0
    assert (
        html.count("<b>False report: exit.") == html.count('<tr class="wrong"') == result["false_positives"]
    )
    assert html.count("<b>Reported: exit.") == result["found"] > 0
    said = [line.partition(":")[0] for line in remarks(result)]
    assert (said.count("False report"), said.count("Missed")) == (
        result["false_positives"],
        4 - result["found"],
    )


@pytest.mark.parametrize("seed", range(5))
def test_no_mark_hides_another_or_leaves_the_picture(seed):
    places = np.random.default_rng(seed).normal((20, 300), 15 * seed, (50, 2)).clip(0, 600).tolist()
    crowd = [Badge(place, "x" * (n % 7 + 1), "reported", str(n)) for n, place in enumerate(places)]
    boxes = [(np.array(b.at), np.array([b.width, HEIGHT]) / 2) for b in spread(crowd, (0, 0, 600, 600), 1)]
    assert all((at - half >= 0).all() and (at + half <= 600).all() for at, half in boxes)
    assert all((abs(a - b) >= reach + other).any() for (a, reach), (b, other) in combinations(boxes, 2))


def test_the_difference_is_boxed_on_both_sides_and_left_uncovered():
    sample, image = np.full((240, 240, 3), 200, np.uint8), np.full((480, 480, 3), 200, np.uint8)
    homography, points = np.array([[1.0, 0, 100], [0, 1, 50], [0, 0, 1]]), np.array([[10.0, 60]])
    match = Match(
        contradicted=True,
        homography=homography,
        difference=np.array([280.0, 110]),
        sample_points=points,
        image_points=np.array([[400.0, 110]]),
    )
    drawn = draw_match(sample, image, match)
    for panel, middle in ((drawn[120:, :240], (60, 180)), (drawn[:, -480:], (110, 280))):
        assert np.argwhere((panel == RED).all(2)).mean(0) == pytest.approx(middle, abs=1)
        assert (panel[middle[0] - 12 : middle[0] + 12, middle[1] - 12 : middle[1] + 12] == 200).all()
    assert (sample == 200).all() and (image == 200).all()
