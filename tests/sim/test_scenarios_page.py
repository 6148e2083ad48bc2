"""The examples of the pages on scenarios, with shipped files in the place of the reader's."""

import json
import re
import shlex
import shutil

import pytest
import trimesh
from PIL import Image

from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.simulation import Simulation

PAGE = "docs/scenarios.md"


def test_a_room_of_ones_own(doc_examples, fovsim_here, tmp_path):
    (tmp_path / "my_room.yaml").write_text(doc_examples(PAGE, "yaml")[0])
    Image.open(ASSETS / "signs/fire.png").convert("RGB").save(tmp_path / "my_sign.jpg")
    shutil.copytree(ASSETS / "surfaces", tmp_path / "photos")
    shutil.copytree(ASSETS / "models/mug", tmp_path / "mug")
    (command,) = doc_examples(PAGE, "sh")
    done = fovsim_here(*shlex.split(command)[1:], "--json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["found"] == 4


def test_objects_to_name(doc_examples, tmp_path):
    (tmp_path / "room.yaml").write_text(doc_examples(PAGE, "yaml")[2])
    shutil.copytree(ASSETS / "models/teapot", tmp_path / "kettle")
    simulation = Simulation(tmp_path / "room.yaml")
    simulation.reset(0)
    assert set(simulation.scenario.classes) == {"mug", "bottle", "dice", "kettle"}
    assert "kettle" in {body.item.label for body in simulation.world.bodies}
    simulation.close()


@pytest.mark.parametrize(
    ("page", "example", "labels", "unseen"),
    [
        ("scenarios", 1, ["exit"] * 4, 0),
        ("places", 0, ["exit"] * 3, 1),
        ("places", 1, ["exit"] * 4, 0),
        ("places", 2, ["exit"], 0),
        ("places", 3, ["exit"] * 2 + ["lift"] * 4, 0),
        ("worlds", 0, ["phone_1"] * 4, 0),
        ("worlds", 1, ["lift"] * 2, 0),
        ("worlds", 2, ["phone"] * 4, 0),
    ],
)
def test_each_world_has_its_targets(doc_examples, tmp_path, page, example, labels, unseen):
    (tmp_path / "world.yaml").write_text(text := doc_examples(f"docs/{page}.md", "yaml")[example])
    (tmp_path / "other_signs").mkdir()
    for name in {*re.findall(r"\b(?<!/)\w+\.(?:jpg|png)", text), "other_signs/1.png"}:
        shutil.copy(ASSETS / "signs/fire.png", tmp_path / name)
    Image.new("L", (4000, 3000) if "station" in text else (40, 40)).save(tmp_path / "station.jpg")
    Image.new("L", (512, 256)).save(tmp_path / "lobby.jpg")
    trimesh.creation.box((0.1, 0.2, 0.2)).export(tmp_path / "exit_box.glb")
    (house := trimesh.creation.box(bounds=[(-3, 0, -3), (3, 3, 3)])).invert()
    house.export(tmp_path / "house.glb")
    simulation = Simulation(tmp_path / "world.yaml")
    simulation.reset(0)
    assert [body.item.label for body in simulation.truth.targets()] == labels
    assert len(simulation.truth.out_of_sight(simulation.truth.targets())) == unseen
    simulation.close()
