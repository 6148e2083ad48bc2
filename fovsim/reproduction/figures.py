"""The papers' figures, drawn from a section's numbers. An estimate is [value, low, high]."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

_COLOURS = {"paper": "#2a7fd4", "robust": "#3a9d5d", "claim": "#d1495b"}
_ROOM_COLOURS = _COLOURS["paper"], _COLOURS["robust"], "#e09f3e", "#f3d9ae"
Numbers = dict[str, Any]


def draw(part: str, numbers: Numbers, path: Path) -> None:
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    axes = figure.subplots(1, 2)
    FIGURES[part](numbers, *axes)
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def _with_errors(estimates: list[list[float | None]], scale: float = 1) -> tuple[np.ndarray, np.ndarray]:
    value, low, high = scale * np.array(estimates, float).T
    return value, np.nan_to_num(np.abs([value - low, high - value]))


def _strategies(numbers: Numbers, rates: Axes, fixations: Axes) -> None:
    names = list(numbers["claimed"])
    for axes, key, scale in ((rates, "rate", 100), (fixations, "fixations", 1)):
        for index, (rooms, results) in enumerate(numbers["results"].items()):
            places = np.array([names.index(name) for name in results]) + 0.2 * index - 0.3
            value, error = _with_errors([each[key] for each in results.values()], scale)
            axes.bar(places, value, 0.19, yerr=error, color=_ROOM_COLOURS[index], label=rooms, capsize=2)
        axes.set_xticks(
            range(len(names)), [f"({letter})\n{name}" for letter, name in zip("abcd", names, strict=True)]
        )
    claimed = {"marker": "D", "linestyle": "", "color": _COLOURS["claim"], "label": "claimed"}
    rates.plot(np.arange(len(names)) - 0.3, 100 * np.array([*numbers["claimed"].values()]), **claimed)  # type: ignore[arg-type]
    fixations.plot([-0.3, 2.7], [500, 9], **claimed)  # type: ignore[arg-type]
    rates.set(ylabel="Targets found, %", ylim=(0, 102))
    fixations.set(ylabel="Fixations", yscale="log", ylim=(1, 3000))
    fixations.legend(frameon=False, fontsize="small", loc="upper right")


def _adaptation(numbers: Numbers, colour: Axes, means: Axes) -> None:
    histories = [np.array([[1, 1, 1], *weights]) for weights in numbers["weights"]]
    for index, history in enumerate(histories):
        colour.plot(history[:, 1], color=_COLOURS["paper"], alpha=0.5, label=None if index else "one room")
    colour.plot([1, 2.980217, 2.99, 2.99, 2.99], "D--", color=_COLOURS["claim"], label="claimed")
    finds = range(max(map(len, histories), default=1))
    average = np.array([np.mean([h[n] for h in histories if len(h) > n] or [[1, 1, 1]], 0) for n in finds])
    means.plot(average, "o-", label=["intensity", "colour", "orientation"])
    for axes, name in ((colour, "Colour weight"), (means, "Mean conspicuity weights")):
        axes.set(xlabel="Targets found", ylabel=name, ylim=(0, 3.1), xticks=range(5))
        axes.legend(frameon=False)


def _stability(numbers: Numbers, maps: Axes, peaks: Axes) -> None:
    counts = numbers["counts"]
    for axes, column, name in (
        (maps, 1, "Map deviation, % of the peak"),
        (peaks, 2, "Peak deviation, % of the diagonal"),
    ):
        for profile, curve in numbers["curves"].items():
            value, error = _with_errors([point[column] for point in curve], 100)
            axes.errorbar(counts, value, error, color=_COLOURS[profile], label=profile, marker="o", capsize=2)
        axes.set(xscale="log", xlabel="Templates of each size", ylabel=name, ylim=0)
        axes.set_xticks(counts, map(str, counts))
        axes.minorticks_off()
    peaks.plot([100, counts[-1]], [4, 4], "--", color=_COLOURS["claim"], label="claimed")
    peaks.legend(frameon=False)


def _rate(numbers: Numbers, rates: Axes, templates: Axes) -> None:
    start = 0.0
    for name, frames in numbers["phases"].items():
        seconds, counts = np.array(frames).T
        times = start + seconds.cumsum()
        for axes, values in ((rates, 1 / seconds), (templates, counts)):
            axes.plot(times, values, ".-", color=_COLOURS["paper"])
            if "busy" in name:
                axes.axvspan(start, times[-1], color="0.9", zorder=0, label=name)
        start = times[-1]
    rates.axhline(numbers["rate"], linestyle="--", color=_COLOURS["claim"], label="asked for")
    rates.set(xlabel="Seconds", ylabel="Frames per second", ylim=(0, 3 * numbers["rate"]))
    templates.set(xlabel="Seconds", ylabel="Templates of each size", ylim=0)
    rates.legend(frameon=False)


def _masks(numbers: Numbers, spread: Axes, belief: Axes) -> None:
    ways = ["no mask", "mask", "true mask", "robust, with its mask"]
    series = [np.array(numbers[way]["series"]) for way in ways]
    spread.boxplot([100 * each.mean(1) for each in series], medianprops={"color": _COLOURS["paper"]})
    spread.set_xticks(range(1, len(ways) + 1), [way.replace(", ", ",\n") for way in ways])
    spread.plot([1, 2], [70, 97], "D", color=_COLOURS["claim"], label="claimed")
    spread.set(ylabel="Probability of the true class, %", ylim=(0, 102))
    spread.legend(frameon=False, loc="lower right")
    for way, each in zip(ways, series, strict=True):
        belief.plot(
            np.arange(each.shape[1]) + 1, 100 * (1 - np.cumprod(1 - each, 1)).mean(0), "o-", label=way
        )
    belief.set(xlabel="Frames", ylabel="Belief in the true class, %", ylim=(0, 102))
    belief.set_xticks(np.arange(series[0].shape[1]) + 1)
    belief.legend(frameon=False)


FIGURES = {
    "strategies": _strategies,
    "adaptation": _adaptation,
    "stability": _stability,
    "rate": _rate,
    "masks": _masks,
}
