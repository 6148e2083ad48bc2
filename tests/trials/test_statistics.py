import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from fovsim.experiments.trials.formatting import summary_lines
from fovsim.experiments.trials.statistics import count_difference, mean, mean_count, share, share_difference
from fovsim.experiments.trials.summary import Tally


def test_intervals_match_scipy_where_episodes_hold_one_case_each():
    values = np.random.default_rng(0).normal(size=9)
    assert mean(values)[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    for hits in (0, 7, 20):
        wilson = stats.binomtest(hits, 20).proportion_ci(method="wilson")
        assert share(np.arange(20) < hits, np.ones(20))[1:] == pytest.approx(wilson, abs=1e-6)
    assert stats.poisson.pmf(0, 200 * mean_count(np.zeros(200)).high) == pytest.approx(0.025)
    assert mean([]) == share([0], [0]) == (None, None, None) and mean([2]) == (2, None, None)


def test_sides_that_never_differ_are_not_thereby_proved_equal():
    perfect, exact = np.full((2, 5), 4.0), stats.binomtest(0, 5).proportion_ci().high
    assert share_difference(perfect, perfect) == pytest.approx((0, -exact, exact))
    assert share_difference(perfect, perfect * [[0], [1]]) == pytest.approx((1, 1 - 2 * exact, 1))
    bound = mean_count(np.zeros(5)).high
    assert count_difference(np.zeros(5), np.zeros(5)) == (0, -bound, bound)


def test_intervals_cover_the_truth_when_a_rooms_targets_share_their_fate():
    rng, covered = np.random.default_rng(1), []
    for _ in range(600):
        targets, ease = rng.integers(0, 9, 60), rng.beta(0.8, 0.2, 60)
        first, second = (np.array([rng.binomial(targets, chance), targets]) for chance in (ease, 0.75 * ease))
        (_, low, high), (_, least, most) = share(*first), share_difference(first, second)
        covered.append((low <= 0.8 <= high, least <= 0.2 <= most))
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.025)


def record(row, finds, reports, answers):
    fates = [{"outcome": "found" if at else "rejected", "found_at_fixation": at} for at in finds]
    result = {
        "targets": len(finds),
        "found": sum(map(bool, finds)),
        "fixations": 10 * row,
        "truncated": False,
    }
    result |= dict.fromkeys(("false_positives", "task_seconds", "table_i_seconds"), 1)
    result["answers"] = [{"truth": truth, "answer": answer} for truth, answer in answers]
    return {"row": row, "error": None, "result": result, "targets": fates, "reports": reports}


def test_a_small_experiment_worked_by_hand():
    records = [
        record(
            1, [2, 5], [(0.9, "true"), (0.6, "true"), (0.7, "repeat")], [("mug", "mug"), ("mug", "unknown")]
        ),
        record(
            2, [5, None], [(0.8, "false"), (0.6, "true")], [("stranger", "unknown"), ("background", "mug")]
        ),
        {"row": 3, "error": "boom"},
    ]
    summary = Tally({}, records, 3).summary()
    assert (summary["episodes"], summary["failed"], summary["fixations"]) == (3, 1, 15)
    assert (summary["detection_rate"], summary["detection_rate_with_failures"]) == (3 / 4, 3 / 6)
    assert summary["found_by_fixation"] == [[2, 1 / 4], [5, 3 / 4]]
    assert summary["first_found_by_fixation"] == [[2, 1 / 2], [5, 1]]
    curve = [tuple(point.values()) for point in summary["precision_recall"]]
    assert curve == [(0.9, 1, 1 / 4), (0.8, 1 / 2, 1 / 4), (0.6, 3 / 4, 3 / 4)]
    rates = [summary[name] for name in ("accuracy", "known_accuracy", "stranger_rejection", "unknown_rate")]
    assert rates == [0.5, 0.5, 1, 0.5] and summary["confusion"]["mug"] == {"mug": 1, "unknown": 1}


def test_the_terminal_leads_with_found_missed_and_false_and_shows_episodes_out_of_steps():
    answers = [("mug", "mug"), ("mug", "unknown"), ("background", "mug"), *[("background", "unknown")] * 97]
    cut = record(1, [2, None], [], answers)
    cut["result"]["truncated"] = True
    labels = {"agent": "recognize", "scenario": "objects", "set": {}}
    summary = Tally(labels, [cut, {"row": 2, "error": "boom"}], 2).summary()
    assert summary["accuracy"] == 1 / 3
    assert list(summary_lines({"conditions": [summary]}))[:2] == [
        "recognize in objects: 2 episodes, of which 1 FAILED and 1 ran out of steps",
        "  1 of 2 objects found, 1 missed, 1 false name",
    ]


SCRIPT = """
import dataclasses, enum, abc, colorsys
from fovsim.experiments.trials.manifest import Fingerprint
LEVEL = {}
class Side(enum.Enum):
    LEFT = 1
@dataclasses.dataclass
class Model(abc.ABC):
    side: Side = Side.LEFT
    def verify(self, image):
        return colorsys.ONE_THIRD > LEVEL or image in {{"a", "b", "c", "d"}} or super().verify(image)
def above(level):
    return lambda image: image > level
for each in (Model(), above(1), above(2)):
    print(Fingerprint(each).description["sha256"])
assert "colorsys" in Fingerprint(Model).modules
"""


def test_a_scripts_own_objects_are_recognised_in_another_process(tmp_path):
    def hashes(text):
        (tmp_path / "script.py").write_text(text)
        return subprocess.check_output([sys.executable, tmp_path / "script.py"]).split()

    first, moved, changed = map(hashes, (SCRIPT.format(1), "\n" + SCRIPT.format(1), SCRIPT.format(2)))
    assert first == moved and len(set(first)) == 3
    assert changed[0] != first[0] and changed[1:] == first[1:]
