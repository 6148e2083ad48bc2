import json

import numpy as np
import pytest
import typer
import yaml
from PIL import Image
from typer.testing import CliRunner

from fovsim.cli.dataset import dataset
from fovsim.cli.search import search
from fovsim.cli.train import train
from fovsim.inputs.errors import InputError
from fovsim.vision import Recognizer

APP = typer.Typer()
for command in (dataset, search, train):
    APP.command()(command)


@pytest.fixture
def run(few, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sparse = {**few, "room": {"furniture": 2, "tables": 1}}
    for name, scenario in (("few", few), ("sparse", sparse)):
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(scenario))
    return lambda line: json.loads(CliRunner().invoke(APP, f"{line} --json", catch_exceptions=False).stdout)


def test_search_picks_the_agent_and_reports_heat_mask_and_belief(run, model_path, tmp_path):
    result = run(f"search few.yaml --recognizer {model_path.as_posix()} --out report")
    assert {each["label"] for each in result["detections"]} == {"dice", "rubber_duck", "toy_car"}
    page = (tmp_path / "report" / "report.html").read_text(encoding="utf-8")
    count = result["fixations"]
    assert page.count("Heat map at") == page.count("Mask at") == page.count("<meter") / 3 == count


def test_a_dataset_is_split_by_room_with_boxes_round_the_true_masks(run, tmp_path):
    run("dataset sparse.yaml --out data --rooms 3")
    index = json.loads((tmp_path / "data" / "dataset.json").read_text())
    assert index["version"] == 1
    assert {(view["room"], view["split"]) for view in index["views"]} == {
        (0, "train"),
        (1, "validation"),
        (2, "test"),
    }
    assert {view["split"] for view in index["views"] if view["label"] == "stranger"} <= {"validation", "test"}
    for view in index["views"]:
        image, true_mask = (
            np.array(Image.open(tmp_path / "data" / view[key])) for key in ("image", "true_mask")
        )
        assert (view["box"] is None) == (view["label"] == "background")
        if view["box"]:
            rows, columns = np.nonzero(true_mask)
            assert view["box"] == [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
        if view["label"] == "rubber_duck":
            red, _, blue = np.median(image[true_mask > 0], axis=0)
            assert red > 2 * blue
    with pytest.raises(InputError, match="exists already"):
        run("dataset sparse.yaml --out data --rooms 3")


def test_train_takes_a_scenario(run):
    result = run("train sparse.yaml --out model.npz --rooms 2")
    expected = ["background", "dice", "rubber_duck", "toy_car"]
    assert sorted(result["classes"]) == Recognizer.load("model.npz").classes_.tolist() == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("search objects --agent kalman --recognizer model.npz", "is for naming objects"),
        ("train exit_signs --out model.npz", "nothing to recognise"),
        ("train . --out model.npz --rooms 4", "is for a scenario"),
        ("dataset --out data --rooms 2", "one for each split"),
    ],
)
def test_bad_commands_are_refused(run, line, message):
    with pytest.raises(InputError, match=message):
        run(line)
