"""Conditions and figures as text, for the terminal and the report."""

from collections.abc import Iterator
from typing import Any

_PERCENTAGES = ("detection_rate", "accuracy", "known_accuracy", "stranger_rejection", "unknown_rate")


def title(labels: dict[str, Any]) -> str:
    return ", ".join([f"{labels['agent']} in {labels['scenario']}", *assignments(labels["set"])])


def assignments(swept: dict[str, Any]) -> list[str]:
    return [f"{key}={value}" for key, value in swept.items()]


def figure(entry: dict[str, Any], name: str, sign: str = "") -> str:
    return "–" if entry.get(name) is None else _number(entry[name], name, sign) + "%" * (name in _PERCENTAGES)


def bounds(entry: dict[str, Any], name: str) -> str:
    return " to ".join(_number(bound, name) for bound in entry["intervals"].get(name) or ())


def _number(value: float, name: str, sign: str = "") -> str:
    scaled = 100 * value if name in _PERCENTAGES else value
    return f"{scaled:{sign}z.{2 if name == 'false_positives' else 1}f}"


def summary_lines(summary: dict[str, Any]) -> Iterator[str]:
    for each in summary["conditions"]:
        failures = f", of which {each['failed']} FAILED" if each["failed"] else ""
        yield f"{title(each)}: {each['episodes']} episode{'s' * (each['episodes'] > 1)}{failures}"
        if each["failed"] == each["episodes"]:
            continue
        interval = bounds(each, "detection_rate")
        yield (
            f"  found {figure(each, 'detection_rate')}{f' ({interval})' if interval else ''}; per episode "
            f"{figure(each, 'false_positives')} false positives, {figure(each, 'fixations')} fixations, "
            f"{figure(each, 'task_seconds')} s (Table I: {figure(each, 'table_i_seconds')} s)"
        )
        if "confusion" in each:
            yield (
                f"  accuracy {figure(each, 'accuracy')} (known objects {figure(each, 'known_accuracy')}, "
                f"strangers {figure(each, 'stranger_rejection')}); unknown {figure(each, 'unknown_rate')}"
            )
