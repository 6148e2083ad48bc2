"""The examples of docs/vision.md and docs/recognition.md, on the assets. tests/gpu runs the one for a GPU."""

import json
import shlex

import pytest
from PIL import Image

from fovsim.sim.models.shipped import ASSETS

PAGE, RECOGNITION = "docs/vision.md", "docs/recognition.md"
BARE_ROOM = """
extends: objects
room: {furniture: 0, tables: 1, clutter: 0}
distractors: {count: 0}
exhibits: {classes: [mug, dice], count: 2, stranger_count: 0}
"""


def on_a_wall(picture, shift=0):
    photo = Image.new("RGB", (640, 480), "grey")
    with Image.open(ASSETS / picture) as opened:
        photo.paste(opened.resize((400, 280)), (120 + shift, 100 - shift))
    return photo


@pytest.fixture(autouse=True)
def readers_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sign.png").write_bytes((ASSETS / "signs/exit.png").read_bytes())
    on_a_wall("signs/exit.png").save("photo.jpg", quality=95)
    for name in ("exit", "fire"):
        for folder, file, shift in [(f"photos/{name}", 1, -20), (f"photos/{name}", 2, 20), ("new", name, 9)]:
            (tmp_path / folder).mkdir(parents=True, exist_ok=True)
            on_a_wall(f"signs/{name}.png", shift).save(f"{folder}/{file}.jpg")


def test_the_python_examples(doc_examples):
    names = {}
    for example in [
        *doc_examples(PAGE, "python"),
        *doc_examples(RECOGNITION, "python", {"state=1)": "state=1), pictures=8"}),
    ]:
        if "import cupy" not in example:
            exec(example, names)
    assert names["heat"].shape == (480, 640) and 120 <= names["x"] < 520 and 100 <= names["y"] < 380
    assert names["coarse"].shape == (30, 40) and (names["weights"].values != 1).any()
    assert names["match"].identical
    assert names["result"].labels.tolist() == ["exit"] and names["belief"].frames == 1
    assert names["staged"].classes_.tolist() == ["background", "exit"]


def test_the_commands(doc_examples, fovsim_here, tmp_path):
    (tmp_path / "bare.yaml").write_text(BARE_ROOM)
    said, cuts = "", {"dataset objects": "dataset bare.yaml", "--rooms 20": "--rooms 3"}
    for line in "".join([*doc_examples(PAGE, "sh"), *doc_examples(RECOGNITION, "sh", cuts)]).splitlines():
        done = fovsim_here(*shlex.split(line, comments=True)[1:])
        assert done.returncode == 0, done.stderr
        said += done.stdout
    for path in ("saliency/photo_map.png", "heat_overlay.jpg", "maps/fire_map.png", "seen/photo_match.png"):
        assert (tmp_path / path).is_file()
    for verdict in ("photo.jpg: found, identical", "exit.jpg: exit", "fire.jpg: fire", "photo.jpg: exit"):
        assert verdict in said
    views = json.loads((tmp_path / "data/dataset.json").read_text())["views"]
    assert {view["split"] for view in views} == {"train", "validation", "test"}
    assert all((tmp_path / "data" / view["true_mask"]).is_file() for view in views)
