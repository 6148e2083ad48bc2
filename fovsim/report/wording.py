"""A result in words, for the terminal and the report."""

from collections.abc import Iterator
from typing import Any

VERDICTS = {
    "reported": "The agent took it for a target.",
    "false report": "The agent took it for a target, and the ground truth says that it is not.",
    "seen before": "It had been reported already.",
    "seen in part": "The picture left doubt, so the head was to look at it again.",
    "look-alike": "It resembles a sample, but something in it differs or too little agrees.",
    "rejected": "Nothing here was taken for a target.",
}
"""What can become of a fixation."""


def where(entry: dict[str, Any]) -> str:
    """A place of the result: its pixel in a picture, or else its position, or else its direction."""
    if entry.get("pixel"):
        return "pixel {:z4.0f}, {:z4.0f}".format(*entry["pixel"])
    if not has_range(entry):
        return f"{_direction(entry)}, range unknown"
    return "x {:z5.2f}  y {:z5.2f}  z {:z4.2f} m".format(*entry["position"])


def has_range(entry: dict[str, Any]) -> bool:
    return entry.get("range", 0) is not None


def _direction(entry: dict[str, Any]) -> str:
    return "azimuth {azimuth_deg:z.0f}°, elevation {elevation_deg:z.0f}°".format(**entry["direction"])


def remarks(result: dict[str, Any]) -> Iterator[str]:
    """What kept the search from finishing, what went wrong, and what nearly happened."""
    yield from caveats(result)
    for target in result.get("missed_targets", ()):
        yield f"Missed: {target['label'] or 'a target'} at {where(target)}."
    for detection, ruling in zip(result.get("detections", ()), result.get("rulings", ()), strict=False):
        if ruling == "false":
            yield f"False report: {detection.get('label') or 'a target'} at {where(detection)}."
    yield from near_misses(result)


def caveats(result: dict[str, Any]) -> Iterator[str]:
    if result["truncated"]:
        yield "The step budget ran out before the agent stopped, so there may be more to find."
    if result.get("cut_short"):
        yield "The recording was cut short, so this is the run as far as it goes."
    if unranged := sum(not (has_range(each) or each.get("pixel")) for each in result.get("detections", ())):
        yield f"For {unranged} of the reports only the direction was measured, and the range is unknown."
    for target in result.get("out_of_sight", ()):
        yield f"Not counted, being {target['reason']} from here: {target['label']} at {where(target)}."
    for sign in result.get("out_of_reach", ()):
        place = f"{where(sign)} ({_direction(sign)})" if has_range(sign) else where(sign)
        yield f"Out of the head's reach: a likely sign at {place}."


def near_misses(result: dict[str, Any]) -> Iterator[str]:
    for miss in result.get("near_misses", ()):
        label = f" for {miss['label']}" if miss["label"] else ""
        yield f"Near miss{label} at {where(miss)}: {miss['reason']}."
