"""Reads YAML files as people type them, within limits of size and nesting."""

import os
import re
from pathlib import Path
from typing import Any

import yaml

from fovsim.inputs.errors import InputError

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 20
FastLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # PyYAML may be built without libyaml


class FileText(str):
    """A string that remembers which file stated it, so that paths stay relative to that file."""

    file: Path


def stated_path(text: str | Path) -> Path:
    folder = text.file.parent if isinstance(text, FileText) else Path()
    if "\\" in str(text) and not os.path.lexists(folder / text):  # written on Windows
        text = str(text).replace("\\", "/")
    return (folder / Path(text).expanduser()).resolve()


class TypedLoader(FastLoader):
    """Leaves `no`, `010`, `1:30` and dates as they were typed, for each field to read as its own type.

    YAML 1.1 would make them False, 8, 90 and a date, and would leave `1e-3` as text.
    """

    def resolve(self, kind: type, value: Any, implicit: Any) -> str:
        tag = super().resolve(kind, value, implicit)
        name = tag.rpartition(":")[2]
        if (
            name in ("timestamp", "value")
            or (name == "bool" and value.lower() not in ("true", "false"))
            or (name in ("int", "float") and re.search(r"^[-+]?0\d|[:_]", value))
        ):
            return self.DEFAULT_SCALAR_TAG
        if kind is yaml.ScalarNode and implicit[0] and re.fullmatch(r"[-+]?\d+[eE][-+]\d+", value):
            return "tag:yaml.org,2002:float"
        return tag

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError):
            problem = f"cannot read {str(node.value)[:40]!r} as {node.tag.rpartition(':')[2]}"
            raise yaml.MarkedYAMLError(None, None, problem, node.start_mark) from None

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        if not hasattr(node, "checked"):  # merging repeats keys on purpose
            node.checked, seen = True, set()  # type: ignore[attr-defined]
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in seen:
                    problem = f"'{key.value}' is repeated: keep one"
                    raise yaml.MarkedYAMLError(None, None, problem, key.start_mark)
                seen.add(key.value)
        super().flatten_mapping(node)


def read_yaml(path: Path) -> dict[str, Any]:
    """The file's top-level mapping, with every string value a `FileText`."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: over {MAX_BYTES // 10**6} MB. Is it the right file?")
    return parse_yaml(path.read_bytes(), path)


def parse_yaml(text: bytes, path: Path) -> dict[str, Any]:
    try:
        check_extent(text, path)
        values = yaml.load(text, TypedLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = _hint(text, f"{error.context} {error.problem}")
        raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}.{hint}") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    if not isinstance(values, dict):
        raise InputError(f"{path}: expected lines of the form 'key: value', with a space after the colon.")
    return _tag_strings(values, path)


def _hint(text: bytes, problem: str) -> str:
    if "nesting depth" in problem:  # libyaml reads ahead, and has a limit of its own
        return f" Values may be nested {MAX_DEPTH} deep."
    if "escape" in problem or "decimal number" in problem:
        return " Write paths with / or in single quotes."
    if "single document" in problem:
        return " Remove the '---' line."
    if "alias" in problem:
        return " Put a pattern that starts with * in quotes."
    if b"\t" in text or "\N{NO-BREAK SPACE}".encode() in text:
        return " Replace tabs and no-break spaces with plain spaces."
    return " Check the indents, brackets and quotes, and the space after each colon."


def check_extent(text: bytes, path: Path) -> None:
    """Counts values, characters and levels with aliases expanded, before anything is built from them."""
    anchors: dict[str | None, tuple[int, int, int]] = {}
    opened: list[list[Any]] = []  # anchor; the values and characters before it; the deepest level in it
    values = characters = 0
    for event in yaml.parse(text, FastLoader):
        depth = len(opened)
        if isinstance(event, yaml.CollectionStartEvent):
            anchors[event.anchor] = 0, 0, MAX_DEPTH  # until it ends, an alias of it would hold itself
            opened.append([event.anchor, values, characters, depth])
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before, depth = opened.pop()
            anchors[anchor] = values - values_before, characters - characters_before, depth - len(opened)
        elif isinstance(event, yaml.ScalarEvent | yaml.AliasEvent):
            if isinstance(event, yaml.ScalarEvent):
                anchors[event.anchor] = 1, len(event.value), 0
            more_values, more_characters, levels = anchors.get(event.anchor, (0, 0, 0))
            values, characters, depth = values + more_values, characters + more_characters, depth + levels
        if opened:
            opened[-1][3] = max(opened[-1][3], depth)
        if depth > MAX_DEPTH:
            raise InputError(f"{path}: nested more than {MAX_DEPTH} deep. Simplify it.")
        if values > MAX_VALUES or characters > 10 * MAX_BYTES:
            raise InputError(f"{path}: over {MAX_VALUES} values or 10 MB with aliases expanded. Simplify it.")


def _tag_strings(value: Any, path: Path) -> Any:
    if isinstance(value, dict):
        return {key: _tag_strings(item, path) for key, item in value.items()}
    if isinstance(value, list):
        return [_tag_strings(item, path) for item in value]
    if isinstance(value, str):
        value = FileText(value)
        value.file = path
    return value
