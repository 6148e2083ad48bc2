"""The env options that a condition may have."""

import inspect
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from fovsim.inputs.errors import InputError, unknown_name

_KINDS = {bool: "true or false", int: "a whole number"}


def check_options(options: Mapping[str, Any]) -> None:
    if options.get("head") not in (None, "emulated"):
        raise InputError("Trials need simulated rooms, so head can only be 'emulated'. Use fovsim search.")
    if options.get("record") is not None:
        raise InputError(
            "Trials cannot record, since all workers would write to one name. Leave record out, and then "
            "record any row with: fovsim replay FOLDER ROW --record FILE.mcap"
        )


def typed_options(env_id: str, options: Mapping[str, Any], scenario: Mapping[str, Any]) -> dict[str, Any]:
    """Refuses unknown names, leaves out None, and reads `no` or 1e3 as the bool or int that the env takes."""
    typed = {name: value for name, value in options.items() if value is not None}
    if (defaults := _defaults(env_id)) is None:
        return typed
    for name in options:
        if name not in defaults:
            if inner := [f"{k}.{name}" for k, v in scenario.items() if isinstance(v, Mapping) and name in v]:
                raise InputError(f"'{name}' needs its whole path: {' or '.join(inner)}.")
            raise unknown_name(
                f"scenario field or option of {env_id}", name, {*defaults, *scenario} - {"record"}
            )
        if name in typed and (kind := type(defaults[name])) in _KINDS:
            try:
                typed[name] = TypeAdapter(kind).validate_python(typed[name])
            except ValidationError:
                raise InputError(f"{name} must be {_KINDS[kind]}, not {typed[name]!r:.60}.") from None
    return typed


def _defaults(env_id: str) -> dict[str, Any] | None:
    """Of the keywords of the env's class and its bases; None if no class makes it."""
    from gymnasium.envs.registration import load_env_creator, registry  # only workers load Gymnasium

    spec = registry.get(env_id)
    maker: Any = spec and spec.entry_point
    maker = load_env_creator(maker) if isinstance(maker, str) else maker
    if not isinstance(maker, type):
        return None
    return {
        name: parameter.default
        for base in reversed(maker.mro())
        if "__init__" in vars(base)
        for name, parameter in inspect.signature(vars(base)["__init__"]).parameters.items()
        if parameter.default is not parameter.empty and name not in ("scenario", "truth")
    }
