"""Registers the envs once Gymnasium is imported, so that commands and `fovsim.vision` need not load it."""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

ENVS = {
    "fovsim/Search-v0": "fovsim.envs.search:SearchEnv",
    "fovsim/Gaze-v0": "fovsim.envs.gaze:GazeEnv",
    "fovsim/Recognize-v0": "fovsim.envs.recognize:RecognizeEnv",
}


def register_envs() -> None:
    if sys.modules.get("gymnasium"):
        _register()
    else:
        sys.meta_path.insert(0, _AfterGymnasium())


def _register() -> None:
    from gymnasium.envs.registration import register

    for name, entry_point in ENVS.items():
        register(name, entry_point)


class _AfterGymnasium:
    """A post-import hook. wrapt has one, but takes nearly as long to import as typer."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        others = (finder.find_spec(name, None) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, others), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_register(module: ModuleType) -> None:
                execute(module)
                _register()

            spec.loader.exec_module = execute_and_register  # type: ignore[method-assign]
        return spec
