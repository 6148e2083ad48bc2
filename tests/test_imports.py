import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec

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


def test_the_command_leaves_gymnasium_until_it_needs_an_env():
    code = "import sys; sys.argv[0] = 'bin/fovsim'; import fovsim.cli.main; print('gymnasium' in sys.modules)"
    said = run(f"{code}; import fovsim.envs, gymnasium; print(*gymnasium.registry)")
    assert said[0] == "False" and "fovsim/Search-v0" in said


def test_vision_needs_nothing_of_the_simulator():
    loaded = run(
        "import sys; sys.modules['gymnasium'] = None; from fovsim.vision import *; print(*sys.modules)"
    )
    assert not {"pybullet", "pydantic", "trimesh", "platformdirs"} & set(loaded)


DOCUMENTED = {
    "fovsim": "open_head",
    "fovsim.compiled": "compiled",
    "fovsim.envs.gaze": "GazeEnv",
    "fovsim.envs.recognize": "RecognizeEnv",
    "fovsim.envs.search": "SearchEnv",
    "fovsim.envs.tasks": "Referee ShareReferee Task numbers",
    "fovsim.envs.wrappers": "WithGroundTruth",
    "fovsim.experiments.minari_export": "export_episodes",
    "fovsim.experiments.policy_export": "save_policy write_policy",
    "fovsim.experiments.policy_file": "__doc__",
    "fovsim.experiments.trials": "replay run_trials",
    "fovsim.experiments.trials.summary": "__doc__",
    "fovsim.gaze": "Detection Fixation Proposal View",
    "fovsim.gaze.attention": "Attention",
    "fovsim.gaze.codes": "Action CandidateColumn RecognitionField",
    "fovsim.gaze.naming_codes": "BeliefField NamingAction",
    "fovsim.head": "HeadError RecordingEndedError",
    "fovsim.head.rectify": "Rectifier",
    "fovsim.inputs.errors": "InputError",
    "fovsim.inputs.images": "read_image",
    "fovsim.sim.simulation": "Simulation",
    "fovsim.vision": "IttiKoch Recognizer STC SiftVerifier segment",
    "fovsim.vision.belief": "Belief",
    "fovsim.vision.match": "Match",
    "fovsim.vision.match_picture": "draw_match",
    "fovsim.vision.overlay": "heat_overlay",
    "fovsim.vision.rate_control": "RateControl",
    "fovsim.vision.saliency_map": "peak",
    "fovsim.vision.saliency_metrics": "auc_judd nss shuffled_auc",
    "fovsim.vision.size_check": "colour_areas",
    "fovsim.vision.weights": "KalmanWeights LatestWeights NAMES",
    "fovsim_agents.networks": "CandidateScorer HeatMap PlacePolicy",
    "fovsim_agents.predictive": "Predictive",
    "hw_bridge.base": "TurningBase",
    "hw_bridge.opening": "open_head",
    "hw_bridge.recording.recorder": "Recorder",
    "hw_bridge.recording.replay": "Recording",
}
EXTRAS = {
    "_export": ("minari", "onnx", "torch"),
    "networks": ("sb3_contrib",),
    ".recording.": ("mcap", "rosbags"),
}


@pytest.mark.parametrize("path", DOCUMENTED)
def test_a_documented_path_is_a_real_module(path):
    for part, packages in EXTRAS.items():
        if part in path and not all(map(find_spec, packages)):
            pytest.skip("needs an extra")
    module = import_module(path)
    assert module.__name__ == path and all(
        getattr(module, name) is not None for name in DOCUMENTED[path].split()
    )
