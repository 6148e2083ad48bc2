"""Validated settings, with errors that name the file, the field and the remedy."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from fovsim.inputs.errors import InputError, without_secrets


class Settings(BaseModel):
    """Immutable, finite, and strict about its keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and (problem := unknown_key(values, cls.model_fields)):
            raise ValueError(problem)
        return values


def unknown_key(values: Mapping[str, Any], known: Collection[str]) -> str | None:
    """What to say of the first key that is not known."""
    for key in values:
        if key not in known:
            nearest = get_close_matches(str(key), known, n=1)
            hint = f"Did you mean '{nearest[0]}'?" if nearest else f"Use: {', '.join(known)}."
            return f"unknown key '{key}'. {hint}"
    return None


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key; anything else is replaced."""
    merged = dict(base)
    for key, value in changes.items():
        both_mappings = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = merge(merged[key], value) if both_mappings else value
    return merged


SettingsT = TypeVar("SettingsT", bound=Settings)


def validate(schema: type[SettingsT], values: Mapping[str, Any], source: object) -> SettingsT:
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        lines = []
        for problem in error.errors()[:5]:
            field = ".".join(map(str, problem["loc"]))
            message = problem["msg"].removeprefix("Value error, ")
            if problem["input"] is None:
                message = "has no value. Give one, or remove the key."
            elif problem["type"] not in ("value_error", "missing"):
                message += f" (found {without_secrets(str(problem['input']))[:60]!r})"
                message += _typing_hint(problem["type"], problem["input"])
            lines.append(": ".join(filter(None, (str(source), field, message))))
        raise InputError("\n".join(lines)) from None


def _typing_hint(kind: str, value: object) -> str:
    if kind == "too_long" or re.fullmatch(r"-?\d+,\d+", str(value)[:60]):
        return ". Decimals take a point, not a comma." * (len(str(value)) < 60)
    if kind == "tuple_type":
        return ". Write a list in brackets, such as [640, 480]."
    if kind == "literal_error" and isinstance(value, str) and value.isdigit():
        return ". Remove the quotes."
    if kind == "float_parsing" and re.match(r"-?[\d.]+ ?[a-z°]+$", str(value)[:60]):
        return ". Give the number alone: lengths are in metres."
    return ""
