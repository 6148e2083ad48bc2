import csv

from fovsim.experiments.trials import run_trials


def test_a_study_over_standing_places_maps_what_is_found_and_what_cannot_be_seen(tmp_path, in_process):
    """One sign at the end of each arm of an L, and a place in each arm and in the corner."""
    empty = dict.fromkeys(("doors", "windows", "fixtures", "furniture", "tables", "clutter"), 0)
    scenario = {
        "extends": "exit_signs",
        "room": {**empty, "shape": "L", "size": [5, 5, 2.8], "arm_width": 2},
        "distractors": {"count": 0},
        "target": {"places": [[4, 0, 1.4], [0, 4, 1.4]]},
    }
    sweep = {"robot.position": [[0, 0], [2, 0.5], [0.5, 2]]}
    summary = run_trials(scenario, "predictive", 1, tmp_path, sweep=sweep, jobs=1)
    counts = [(each["targets"], each["found"], each["out_of_sight"]) for each in summary["conditions"]]
    assert counts == [(2, 2, 0), (1, 1, 1), (1, 1, 1)]

    def table(name):
        return list(csv.DictReader((tmp_path / name).read_text().splitlines()))

    assert [(row["x"], row["y"], row["out_of_sight"]) for row in table("places.csv")][1] == (
        "2.0",
        "0.5",
        "1",
    )
    unseen = [
        (row["row"], row["x"], row["y"]) for row in table("targets.csv") if row["outcome"] == "out of sight"
    ]
    assert [(row, round(float(x)), round(float(y))) for row, x, y in unseen] == [("2", 0, 4), ("3", 4, 0)]
    assert ">out of sight</text>" in (tmp_path / "figures/floor_map-1.svg").read_text(encoding="utf-8")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count('<svg class="floor"') == 3 and "1 found, 0 missed, 1 out of sight; row 2" in page
