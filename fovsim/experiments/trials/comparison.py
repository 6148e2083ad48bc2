"""Says in words which agent is better, from a summary's paired differences."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from fovsim.experiments.trials.formatting import figure, number
from fovsim.experiments.trials.labels import Labels, varying

_MERITS = {
    "detection_rate": (1, "finds more of the targets"),
    "false_positives": (-1, "makes fewer false reports"),
    "fixations": (-1, "needs fewer fixations"),
    "task_seconds": (-1, "takes less time"),
}
_UNITS = {"detection_rate": " points", "task_seconds": " s"}
Entry = dict[str, Any]


def comparisons(summary: Entry, labels: Labels) -> Iterator[str]:
    """For each scenario and set of swept values, the agent that found most against each of the others."""
    conditions = summary["conditions"]
    paired = {(each["condition"], each["baseline"]): each for each in summary["differences"]}
    settings = [factor for factor in varying(conditions) if factor != "agent"]
    groups = defaultdict(list)
    for index, condition in enumerate(conditions):
        if condition["detection_rate"] is not None:
            groups[repr((condition["scenario"], condition["set"]))].append(index)
    for group in groups.values():
        best, *others = sorted(group, key=lambda i: [-s * conditions[i][m] for m, (s, _) in _MERITS.items()])
        setting = labels.brief(conditions[best], settings)
        for other in others:
            difference = paired[max(best, other), min(best, other)]
            words = _compared(
                conditions[best], conditions[other], difference, 1 if best > other else -1, labels
            )
            yield f"{setting}: {words}" if setting else words


def _compared(first: Entry, second: Entry, difference: Entry, sign: int, labels: Labels) -> str:
    """`first` found at least as many. Times `sign`, the difference is its own less that of `second`."""
    one, other = (labels.value("agent", each["agent"]) for each in (first, second))
    gains: tuple[dict[str, str], dict[str, str]] = {}, {}
    for merit, (good, words) in _MERITS.items():
        low, high = difference["intervals"][merit] or (0, 0)
        if low * high > 0:
            size, least, most = (
                number(abs(x), merit) for x in (difference[merit], *sorted((low, high), key=abs))
            )
            interval = f" ({least} to {most})" * (least != most)
            gains[sign * good * low < 0][merit] = f"{words}, by {size}{_UNITS.get(merit, '')}{interval}"
    ahead, behind = (_listed([*each.values()]) for each in gains)
    rates = f"{figure(first, 'detection_rate')} and {figure(second, 'detection_rate')}"
    if behind and "detection_rate" in gains[0] and "false_positives" not in gains[1]:
        return f"{one} is better than {other}, though slower: it {ahead}, but {other} {behind}."
    is_unsure = "detection_rate" not in gains[0] and first["detection_rate"] != second["detection_rate"]
    unsure = f" They found {rates} of the targets, which may be chance." * is_unsure
    if ahead and behind:
        return f"Neither is better in every way: {one} {ahead}, but {other} {behind}.{unsure}"
    if ahead:
        return f"{one} is better than {other}: it {ahead}.{unsure}"
    if behind and first["detection_rate"] == second["detection_rate"]:
        return f"{other} is better than {one}: it {behind}."
    if behind:  # giving up early is quick too
        return f"Neither {one} nor {other} is clearly better: they found {rates}, but {other} {behind}."
    seeds = f"{difference['pairs']} seed{'s' * (difference['pairs'] != 1)}"
    return f"No clear difference between {one} and {other} on {seeds}: they found {rates} of the targets."


def _listed(phrases: list[str]) -> str:
    return ", and ".join(filter(None, (", ".join(phrases[:-1]), *phrases[-1:])))
