"""The examples of docs/trials.md, with one seed each. test_cluster.py runs those for a cluster."""

import json
import shlex

import pytest
from typer.testing import CliRunner

from fovsim.cli.main import app
from fovsim.inputs.errors import InputError


def run(line):
    arguments = [*shlex.split(line, comments=True)[1:], "--json"]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


@pytest.fixture(autouse=True)
def my_room(project, in_process):
    (project / "my_room.yaml").write_text("extends: room.yaml")


def test_the_commands(examples, project):
    pytest.importorskip("rosbags", reason="needs the extra 'bags'")
    lines = examples("sh")[0].replace("0:100", "0:1").splitlines()
    compare, light, replayed = map(run, lines)
    assert len(compare["conditions"]) == 4 and len(compare["differences"]) == 2
    assert [each["set"] for each in light["conditions"]] == [{"light.brightness": n} for n in (1, 0.1)]
    assert replayed["same_as_recorded"] and replayed["detections"]
    assert run("fovsim search --head row2.mcap")["detections"] == replayed["detections"]
    with pytest.raises(InputError, match=r"row2\.mcap exists already"):
        run(lines[-1])


def test_the_python(examples):
    (example,) = examples("python")
    exec(example.replace("range(100)", "range(1)"), names := {})
    assert [each["targets"] for each in names["summary"]["conditions"]] == [2, 4]
