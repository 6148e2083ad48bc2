"""The examples of docs/scenarios.md, with shipped files in the place of the reader's."""

import json
import shlex
import shutil

import pytest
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
    (tmp_path / "room.yaml").write_text(doc_examples(PAGE, "yaml")[1])
    shutil.copytree(ASSETS / "models/teapot", tmp_path / "kettle")
    simulation = Simulation(tmp_path / "room.yaml")
    simulation.reset(0)
    assert set(simulation.scenario.classes) == {"mug", "bottle", "dice", "kettle"}
    assert "kettle" in {body.item.label for body in simulation.world.bodies}
    simulation.close()


@pytest.mark.parametrize(("example", "labels"), [(2, ["exit"] * 2 + ["lift"] * 4), (3, ["lift"] * 2)])
def test_several_kinds_in_a_room_and_in_a_photograph(doc_examples, tmp_path, example, labels):
    (tmp_path / "world.yaml").write_text(doc_examples(PAGE, "yaml")[example])
    for name in ("lift.png", "lift.jpg", "gents.jpg", "phone_1.jpg", "phone_2.jpg"):
        shutil.copy(ASSETS / "signs/fire.png", tmp_path / name)
    Image.new("L", (4000, 3000)).save(tmp_path / "station.jpg")
    simulation = Simulation(tmp_path / "world.yaml")
    simulation.reset(0)
    assert [body.item.label for body in simulation.truth.bodies("target")] == labels
    simulation.close()
