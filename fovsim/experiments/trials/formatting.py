"""Conditions and figures as text, for the terminal and the report."""

from collections.abc import Iterator
from typing import Any

PERCENTAGES = ("detection_rate", "accuracy", "known_accuracy", "stranger_rejection", "unknown_rate")


def title(labels: dict[str, Any]) -> str:
    return ", ".join([f"{labels['agent']} in {labels['scenario']}", *assignments(labels["set"])])


def assignments(swept: dict[str, Any]) -> list[str]:
    return [f"{key}={value}" for key, value in swept.items()]


def figure(entry: dict[str, Any], name: str, sign: str = "") -> str:
    return "–" if entry.get(name) is None else number(entry[name], name, sign) + "%" * (name in PERCENTAGES)


def bounds(entry: dict[str, Any], name: str) -> str:
    return " to ".join(number(bound, name) for bound in entry["intervals"].get(name) or ())


def number(value: float, name: str, sign: str = "") -> str:
    scaled = 100 * value if name in PERCENTAGES else value
    return f"{scaled:{sign}z.{2 if name == 'false_positives' else 1}f}"


def summary_lines(summary: dict[str, Any]) -> Iterator[str]:
    for each in summary["conditions"]:
        endings = {"FAILED": each["failed"], "ran out of steps": each["truncated"]}
        bad = " and ".join(f"{count} {ending}" for ending, count in endings.items() if count)
        episodes = f"{each['episodes']} episode{'s' * (each['episodes'] > 1)}"
        yield f"{title(each)}: {episodes}" + f", of which {bad}" * bool(bad)
        if each["failed"] == each["episodes"]:
            continue
        if "confusion" in each:
            yield (
                f"  {each['found']} of {each['targets']} objects found, {each['missed']} missed, "
                f"{each['false_reports']} false name{'s' * (each['false_reports'] != 1)}"
            )
        interval = bounds(each, "detection_rate")
        yield (
            f"  found {figure(each, 'detection_rate')}{f' ({interval})' if interval else ''}; per episode "
            f"{figure(each, 'false_positives')} false positives, {figure(each, 'fixations')} fixations, "
            f"{figure(each, 'task_seconds')} s (Table I: {figure(each, 'table_i_seconds')} s)"
        )
        if each.get("out_of_sight"):
            yield f"  {each['out_of_sight']} more targets were out of sight of the robot, and are not counted"
        if "confusion" in each:
            yield (
                f"  accuracy of the answers, without refused background: {figure(each, 'accuracy')} (known "
                f"objects {figure(each, 'known_accuracy')}, strangers {figure(each, 'stranger_rejection')})"
            )
