"""YAML files as validated settings, with errors that name the file, the field and the remedy."""

from collections.abc import Hashable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from fovsim.inputs.errors import InputError

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 20


class Settings(BaseModel):
    """Immutable, finite, and strict about its keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                nearest = get_close_matches(str(key), cls.model_fields, n=1)
                hint = f"Did you mean '{nearest[0]}'?" if nearest else f"Use: {', '.join(cls.model_fields)}."
                raise ValueError(f"unknown key '{key}'. {hint}")
        return values


class FileText(str):
    """A string that remembers which file stated it, so that paths stay relative to that file."""

    file: Path


def stated_path(text: str | Path) -> Path:
    folder = text.file.parent if isinstance(text, FileText) else Path()
    return (folder / Path(str(text).replace("\\", "/")).expanduser()).resolve()


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f"'{key.value}' is repeated: keep one", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    """The file's top-level mapping, with every string value a `FileText`."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: over {MAX_BYTES // 10**6} MB. Is it the right file?")
    text = path.read_bytes()
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        _check_extent(root, path)
        values = loader.construct_document(root) if root else None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        odd_spaces = b"\t" in text or "\N{NO-BREAK SPACE}".encode() in text
        hint = " Replace tabs and no-break spaces with plain spaces." if odd_spaces else ""
        raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}.{hint}") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{path}: nested more than {MAX_DEPTH} deep.") from None
    if not isinstance(values, dict):
        raise InputError(f"{path}: expected lines of the form 'key: value'.")
    return _tag_strings(values, path)


def _check_extent(root: yaml.Node | None, path: Path) -> None:
    """Counts values with aliases expanded, before anything is built from them."""
    pending, count = [(root, 0)], 0
    while pending:
        node, depth = pending.pop()
        count += 1
        if depth > MAX_DEPTH or count > MAX_VALUES:
            raise InputError(f"{path}: over {MAX_VALUES} values or {MAX_DEPTH} levels. Simplify it.")
        if isinstance(node, yaml.MappingNode):
            pending += [(child, depth + 1) for pair in node.value for child in pair]
        elif isinstance(node, yaml.SequenceNode):
            pending += [(child, depth + 1) for child in node.value]


def _tag_strings(value: Any, path: Path) -> Any:
    if isinstance(value, dict):
        return {key: _tag_strings(item, path) for key, item in value.items()}
    if isinstance(value, list):
        return [_tag_strings(item, path) for item in value]
    if isinstance(value, str):
        value = FileText(value)
        value.file = path
    return value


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
                message += f" (found {str(problem['input'])[:60]!r})"
            lines.append(": ".join(filter(None, (str(source), field, message))))
        raise InputError("\n".join(lines)) from None
