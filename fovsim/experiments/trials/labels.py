"""The words on figures, tables and the report, any of which users can replace."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fovsim.experiments.trials.formatting import title
from fovsim.inputs.errors import InputError, unknown_name

SEARCHING = {
    "detection_rate": "Targets found (%)",
    "false_positives": "False reports",
    "fixations": "Fixations",
    "task_seconds": "Robot time (s)",
    "table_i_seconds": "Table I time (s)",
}
NAMING = {
    "accuracy": "Accuracy (%)",
    "known_accuracy": "Known objects named (%)",
    "stranger_rejection": "Strangers refused (%)",
    "unknown_rate": "Unknown answers (%)",
}
_WORDS = {
    **SEARCHING,
    **NAMING,
    "agent": "Agent",
    "scenario": "Scenario",
    "episodes": "Episodes",
    "distance": "Distance to the target (m)",
    "size_deg": "Apparent size of the target (°)",
    "first_find": "Rooms with a find (%)",
    "precision": "Precision (%)",
    "recall": "Recall (%)",
    "found": "found",
    "missed": "missed",
    "out_of_sight": "out of sight",
    "target": "target",
}
_LONGEST = 200


def factors_of(condition: Mapping[str, Any]) -> dict[str, Any]:
    return {"agent": condition["agent"], "scenario": condition["scenario"], **condition["set"]}


def varying(conditions: Sequence[Mapping[str, Any]]) -> list[str]:
    """The factors in which they differ."""
    factors = [factors_of(condition) for condition in conditions]
    return [key for key, first in factors[0].items() if any(each[key] != first for each in factors)]


class Labels:
    """Keys are the words above, agents, scenarios, swept fields, and `FIELD:VALUE` for a swept value."""

    def __init__(self, given: Mapping[str, str] | None, conditions: Iterable[Mapping[str, Any]]) -> None:
        known = set(_WORDS)
        for condition in conditions:
            known |= {str(condition["agent"]), str(condition["scenario"]), *condition["set"]}
            known |= {_key(field, value) for field, value in condition["set"].items()}
        for key, text in (given or {}).items():
            if key not in known:
                raise unknown_name("thing to label", key, known)
            if not isinstance(text, str) or not 0 < len(text.strip()) <= _LONGEST:
                raise InputError(f"The label of {key} must be text of 1 to {_LONGEST} characters.")
        self._given = dict(given or {})

    def __getitem__(self, key: str) -> str:
        return _one_line(self._given.get(key, _WORDS.get(key, key)))

    def value(self, factor: str, value: Any) -> str:
        key = str(value) if factor in ("agent", "scenario") else _key(factor, value)
        return _one_line(self._given.get(key, str(value)))

    def title(self, condition: Mapping[str, Any]) -> str:
        names = {factor: self.value(factor, condition[factor]) for factor in ("agent", "scenario")}
        swept = {self[key]: self.value(key, value) for key, value in condition["set"].items()}
        return title({**names, "set": swept})

    def brief(self, condition: Mapping[str, Any], factors: Iterable[str]) -> str:
        """Of these factors only. A name or a labelled value speaks for itself, and a bare value does not."""
        parts = []
        for factor in factors:
            value = factors_of(condition)[factor]
            is_bare = factor in condition["set"] and _key(factor, value) not in self._given
            parts.append(f"{self[factor]} = " * is_bare + self.value(factor, value))
        return ", ".join(parts)


def _key(field: str, value: Any) -> str:
    """A list is named without spaces, as it is typed after --set."""
    return f"{field}:{value}".replace(", ", ",")


def _one_line(text: str) -> str:
    """Neither SVG nor LaTeX can hold control characters."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
