import pytest

from fovsim.envs.recognize_cache import cached_recognizer
from fovsim.envs.recognize_training import Training
from fovsim.sim.scenario_file import load_scenario

FEW = {
    "extends": "objects",
    "exhibits": {
        "classes": ["dice", "rubber_duck", "toy_car"],
        "count": 6,
        "strangers": ["skittle"],
        "stranger_count": 2,
    },
}


@pytest.fixture(scope="session")
def few():
    """A scenario of three classes."""
    return FEW


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def model_path(cache):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOVSIM_CACHE", str(cache))
        cached_recognizer(Training(load_scenario(FEW), rooms=3), "cpu", lambda steps, _: steps)
    return next(cache.glob("*.npz"))
