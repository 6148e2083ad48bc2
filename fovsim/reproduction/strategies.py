"""Xu et al.'s four strategies: their fig. 9 and Table I."""

import csv
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from fovsim.experiments.trials import run_trials
from fovsim.experiments.trials.folder import MISSES
from fovsim.experiments.trials.statistics import Estimate, mean, mean_count, share
from fovsim.inputs.errors import InputError
from fovsim.reproduction.findings import SCENARIOS, Finding, Section, Setup, stated

CLAIMED_RATES = {"exhaustive": 0.8, "bottom-up": 0.5, "top-down": 0.65, "kalman": 0.9}
_ATTENTIVE = ["bottom-up", "top-down", "kalman"]
_MEANS = ("fixations", "false_positives", "table_i_seconds", "task_seconds")
_IDEAL = "fovsim.reproduction.ideal_verifier"


def measure(setup: Setup) -> Section:
    """`ideal verifier` parts the attention's share of any disagreement from the verifier's."""
    scan = "exhaustive" if setup.whole_scan else f"{_IDEAL}:Spared"
    paper = _run(setup, "paper", _ATTENTIVE, "paper")
    paper = {**_run(setup, "exhaustive", {"exhaustive": scan}, "paper"), **paper}
    spared = {name: f"{_IDEAL}:Spared{name.title().replace('-', '')}" for name in _ATTENTIVE}
    results = {
        "paper": paper,
        "paper, ideal verifier": _run(setup, "ideal", spared, "paper"),
        "robust": _run(setup, "robust", _ATTENTIVE, "robust"),
    }
    method = (
        f"{len(SCENARIOS)} targets × {setup.runs} rooms, each with four posters about 3 m away in 40 m². "
    )
    method += "The ideal verifier is SIFT, except that it rejects any frame that holds no part of a target."
    if not setup.whole_scan:
        paper["exhaustive"]["false_positives"] = Estimate()
        method += " Strategy (a) uses it too, to save time."
    header = [
        "Profile",
        "Strategy",
        "Found",
        "Fixations",
        "False positives",
        "Table I, s",
        "Clock, s",
        "Misses",
    ]
    rows = [
        [profile, name, stated(each["rate"], 0, "%"), *(_cell(each[key]) for key in _MEANS), _misses(each)]
        for profile, strategies in results.items()
        for name, each in strategies.items()
    ]
    findings = [*_findings(paper), _match_counts(setup.out / "trials/paper")]
    numbers = {"results": results, "claimed": CLAIMED_RATES}
    return Section("The four strategies", method, findings, numbers, [header, *rows])


def _findings(paper: dict[str, dict[str, Any]]) -> list[Finding]:
    kalman = paper["kalman"]
    rates = [
        Finding(
            f"Detection rate, ({letter}) {name}", f"about {claim:.0%}", stated(paper[name]["rate"], 0, "%")
        )
        for letter, (name, claim) in zip("abcd", CLAIMED_RATES.items(), strict=True)
    ]
    return [
        *rates,
        Finding("Fixations, (a)", "over 500", stated(paper["exhaustive"]["fixations"], 0)),
        Finding("Fixations, (d)", "9, for all four targets", stated(kalman["fixations"])),
        Finding(
            "Task time, (d)",
            "Table I: about 37 s",
            f"Table I {stated(kalman['table_i_seconds'], 1, ' s')}; "
            f"simulated clock {stated(kalman['task_seconds'], 1, ' s')}, without the 6 s of start-up",
        ),
    ]


def _match_counts(folder: Path) -> Finding:
    reports = [row for row in _read(folder / "fixations.csv") if row["reported"] == "True"]
    words = []
    for name, on_target in (("a target", True), ("anything else", False)):
        if counts := [int(row["inliers"]) for row in reports if (row["kind"] == "target") == on_target]:
            low, median, high = np.percentile(counts, [5, 50, 95])
            words.append(
                f"median {median:.0f} in {len(counts)} reports on {name} (90% from {low:.0f} to {high:.0f})"
            )
    return Finding("SIFT matches in a report", "over a threshold that is not printed", "; ".join(words))


def _run(setup: Setup, name: str, agents: Any, profile: str) -> dict[str, dict[str, Any]]:
    """Each agent's figures, pooled over the scenarios."""
    folder = setup.out / "trials" / name
    options: dict[str, Any] = {"jobs": setup.jobs, "progress": setup.progress, "profile": profile}
    if failed := run_trials(SCENARIOS, agents, setup.runs, folder, retry_failed=True, **options)["failed"]:
        raise InputError(f"{failed} episodes failed. See {folder / 'report.html'}, and run it again.")
    rows = _read(folder / "episodes.csv")
    return {agent: _pooled([row for row in rows if row["agent"] == agent]) for agent in agents}


def _read(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _pooled(rows: list[dict[str, str]]) -> dict[str, Any]:
    """The scenarios share each seed's room, so the intervals count rooms, not episodes."""

    def column(name: str) -> np.ndarray:
        return np.reshape([float(row[name]) for row in rows], (len(SCENARIOS), -1))

    return {
        "rate": share(column("found").sum(0), column("targets").sum(0)),
        **{name: mean(column(name).mean(0), least=0) for name in _MEANS},
        "false_positives": mean_count(column("false_positives").mean(0)),
        "misses": {miss: int(column(miss.replace(" ", "_")).sum()) for miss in MISSES},
    }


def _cell(estimate: Estimate) -> str:
    return "not measured" if estimate.value is None else stated(estimate)


def _misses(figures: dict[str, Any]) -> str:
    return ", ".join(f"{count} {miss}" for miss, count in Counter(figures["misses"]).most_common() if count)
