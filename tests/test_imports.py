import subprocess
import sys

import pytest


def run(code):
    done = subprocess.run([sys.executable, "-W", "error", "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize(
    "imports",
    [
        "import gymnasium, fovsim",
        "import fovsim, gymnasium",
        "import fovsim, importlib; importlib.reload(fovsim); import gymnasium",
        "import fovsim, importlib.util; importlib.util.find_spec('gymnasium'); import gymnasium.spaces",
    ],
)
def test_envs_are_registered_in_any_order_of_imports(imports):
    names = run(f"{imports}; print(*gymnasium.registry)")
    assert {"fovsim/Search-v0", "fovsim/Gaze-v0", "fovsim/Recognize-v0", "CartPole-v1"} <= set(names)


def test_the_command_line_loads_nothing_heavy():
    loaded = run("import sys, fovsim.cli.main; print(*sys.modules)")
    assert not {"cv2", "numba", "pybullet", "pydantic", "yaml"} & set(loaded)


def test_vision_needs_nothing_of_the_simulator():
    loaded = run(
        "import sys; sys.modules['gymnasium'] = None; from fovsim.vision import *; print(*sys.modules)"
    )
    assert not {"pybullet", "pydantic", "trimesh", "platformdirs"} & set(loaded)
