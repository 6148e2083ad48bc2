import pytest

from fovsim.envs.tasks.object_training import Training, cached_recognizer
from fovsim.sim.scenario.loading import load_scenario


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def model_path(cache, few):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOVSIM_CACHE", str(cache))
        cached_recognizer(Training(load_scenario(few), rooms=3), "cpu", lambda steps, _: steps)
    return next(cache.glob("*.npz"))
