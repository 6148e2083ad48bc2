"""Xu et al.'s four strategies: their fig. 9 and Table I."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fovsim.experiments.trials import run_trials
from fovsim.experiments.trials.folder import MISSES
from fovsim.experiments.trials.statistics import Estimate, mean, mean_count, share, share_difference
from fovsim.inputs.errors import InputError
from fovsim.reproduction.findings import FIELD, SCENARIOS, Finding, Section, Setup, stated

CLAIMED_RATES = {"exhaustive": 0.8, "bottom-up": 0.5, "top-down": 0.65, "kalman": 0.9}
POSTERS, ROBUST = "Posters", "Posters, robust"
STATIONS, PERFECT = FIELD, f"{FIELD}, perfect verifier"
_ATTENTIVE = ["bottom-up", "top-down", "kalman"]
_MEANS = ("fixations", "false_positives", "table_i_seconds", "task_seconds")
_HEADER = ["Rooms", "Strategy", "Found", "Fixations", "False positives", "Table I, s", "Clock, s", "Misses"]
_TASKS = "fovsim.reproduction.tasks"

Episodes = list[dict[str, str]]


def measure(setup: Setup) -> Section:
    thrifty = {"profile": "paper", "task": f"{_TASKS}:Thrifty"}
    scan = thrifty if setup.whole_scan else thrifty | {"task": f"{_TASKS}:ThriftyScan"}
    episodes = {
        POSTERS: _run(setup, "exhaustive", SCENARIOS, ["exhaustive"], scan)
        | _run(setup, "paper", SCENARIOS, _ATTENTIVE, thrifty),
        ROBUST: _run(setup, "robust", SCENARIOS, _ATTENTIVE, {"profile": "robust"}),
        STATIONS: _run(setup, "paper", [FIELD], _ATTENTIVE, thrifty),
        PERFECT: _run(setup, "perfect", [FIELD], _ATTENTIVE, thrifty | {"task": f"{_TASKS}:PerfectVerifier"}),
    }
    results = {
        rooms: {name: _pooled(rows) for name, rows in each.items()} for rooms, each in episodes.items()
    }
    method = (
        f"Each strategy searches the same {setup.rooms} rooms of each kind. A room of the first kind has "
        f"four copies of one of {len(SCENARIOS)} posters, about 3 m away in 40 m². One of `{FIELD}` has "
        "several station signs in differing light, known from snapshots. A frame with under two thirds of "
        "the matches needed is not tried again, though all ten attempts are charged. The perfect verifier "
        "reports whatever would count as a find."
    )
    if not setup.whole_scan:
        results[POSTERS]["exhaustive"]["false_positives"] = Estimate()
        method += " To save time, strategy (a) runs SIFT only on frames that hold part of a target."
    rows = [
        [rooms, name, stated(each["rate"], 0, "%"), *(_cell(each[key]) for key in _MEANS), _misses(each)]
        for rooms, strategies in results.items()
        for name, each in strategies.items()
    ]
    findings = [*_findings(results[POSTERS]), *_gains(episodes)]
    numbers = {"results": results, "claimed": CLAIMED_RATES}
    return Section(
        "The four strategies", method, findings, numbers, [_HEADER, *rows], _summary(results, episodes)
    )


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
        Finding("False reports in a room, (d)", "none is mentioned", stated(kalman["false_positives"])),
        Finding("Fixations, (a)", "over 500", stated(paper["exhaustive"]["fixations"], 0)),
        Finding("Fixations, (d)", "9, for all four targets", stated(kalman["fixations"])),
        Finding(
            "Task time, (d)",
            "Table I: about 37 s",
            f"Table I {stated(kalman['table_i_seconds'], 1, ' s')}; "
            f"simulated clock {stated(kalman['task_seconds'], 1, ' s')}, without the 6 s of start-up",
        ),
    ]


def _summary(results: dict[str, dict[str, Any]], episodes: dict[str, dict[str, Episodes]]) -> str:
    def rates(rooms: str) -> str:
        return "{:.0%}, {:.0%} and {:.0%}".format(
            *(results[rooms][name]["rate"].value for name in _ATTENTIVE)
        )

    def verdict(rooms: str) -> str:
        _, low, high = _gain(episodes[rooms], "kalman", "top-down")
        return "better than" if (low or 0) > 0 else "worse than" if (high or 0) < 0 else "level with"

    kalman = results[POSTERS]["kalman"]
    return (
        f"Bottom-up attention, the latest weights and Kalman weights found {rates(POSTERS)} of the posters, "
        "where the paper claims 50%, 65% and 90%. "
        f"Kalman weights took {kalman['fixations'].value:.0f} fixations, against the paper's nine, and made "
        f"{kalman['false_positives'].value:.1f} false reports a room. They were {verdict(POSTERS)} the "
        f"latest weights. In {FIELD}, the three found {rates(STATIONS)} of the signs. "
        f"With a perfect verifier they found {rates(PERFECT)}, "
        f"and Kalman weights were {verdict(PERFECT)} the latest weights."
    )


def _gain(episodes: dict[str, Episodes], better: str, worse: str) -> Estimate:
    """In percentage points, room by room."""
    gain = share_difference(*(_columns(episodes[name], "found", "targets") for name in (better, worse)))
    return Estimate(*(each and 100 * each for each in gain))


def _gains(episodes: dict[str, dict[str, Episodes]]) -> Iterator[Finding]:
    for letters, claim, pair in (
        ("(c) over (b)", 15, ("top-down", "bottom-up")),
        ("(d) over (c)", 25, ("kalman", "top-down")),
    ):
        gains = (stated(_gain(episodes[rooms], *pair), 0) for rooms in (POSTERS, STATIONS, PERFECT))
        measured = "{}; in {field} {}, and {} with a perfect verifier".format(*gains, field=FIELD)
        yield Finding(f"Gain of {letters}, in percentage points", f"about {claim}", measured)


def _run(
    setup: Setup, name: str, scenarios: Sequence[str], agents: list[str], options: dict[str, Any]
) -> dict[str, Episodes]:
    """Each agent's episodes, in the same order."""
    rows: Episodes = []
    for scenario, seeds in setup.seeds_of(scenarios).items():
        folder = setup.out / "trials" / f"{name}-{scenario}"
        summary = run_trials(
            scenario,
            agents,
            seeds,
            folder,
            jobs=setup.jobs,
            progress=setup.progress,
            retry_failed=True,
            **options,
        )
        if failed := summary["failed"]:
            raise InputError(f"{failed} episodes failed. See {folder / 'report.html'}, and run it again.")
        with (folder / "episodes.csv").open(encoding="utf-8", newline="") as file:
            rows += csv.DictReader(file)
    return {agent: [row for row in rows if row["agent"] == agent] for agent in agents}


def _columns(rows: Episodes, *names: str) -> np.ndarray:
    return np.array([[float(row[name]) for row in rows] for name in names])


def _pooled(rows: Episodes) -> dict[str, Any]:
    return {
        "rate": share(*_columns(rows, "found", "targets")),
        **{name: mean(_columns(rows, name)[0], least=0) for name in _MEANS},
        "false_positives": mean_count(*_columns(rows, "false_positives")),
        "misses": {miss: int(_columns(rows, miss.replace(" ", "_")).sum()) for miss in MISSES},
    }


def _cell(estimate: Estimate) -> str:
    return "not measured" if estimate.value is None else stated(estimate)


def _misses(figures: dict[str, Any]) -> str:
    return ", ".join(f"{count} {miss}" for miss, count in Counter(figures["misses"]).most_common() if count)
