"""The table of results as LaTeX. Whatever users have named stays text."""

import re
import textwrap
import unicodedata
from typing import Any

from fovsim.experiments.trials.formatting import number
from fovsim.experiments.trials.labels import Labels, factors_of, varying
from fovsim.experiments.trials.plots import results_in

_LEFT_OUT = ("known_accuracy", "stranger_rejection", "unknown_rate")  # a page is too narrow for them
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_NAMES = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "|": "textbar"}
_NAMES |= {"<": "textless", ">": "textgreater", "'": "textquotesingle", "`": "textasciigrave"}
_MATHS = {"≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "≠": r"\neq", "∞": r"\infty", "−": "-"}


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return "\\" + (name.capitalize() if letter.isupper() else name)


_ESCAPES = str.maketrans(
    {letter: "\\" + letter for letter in "&%$#_{}"}
    | {letter: f"\\{name}{{}}" for letter, name in _NAMES.items()}
    | {letter: f"${command}$" for letter, command in _MATHS.items()}
    | {letter: f"${_greek(letter)}$" for letter in _GREEK}
    | {"[": "{[}", "*": "{*}", '"': r"\texttt{\char34}"}  # after \\, the first two would be its options
)


def escaped(text: str) -> str:
    return re.sub(r"([-,])(?=\1)", r"\1{}", text.translate(_ESCAPES))  # no ligatures


def results_table(summary: dict[str, Any], labels: Labels, comments: list[str]) -> str:
    """A bare `tabular`, so that the paper chooses its float and its caption."""
    conditions = summary["conditions"]
    factors = varying(conditions) or ["agent"]
    results = [name for name in results_in(summary) if name not in _LEFT_OUT]

    def row(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    lines = [f"% {comment}" for comment in comments]
    lines += [r"% It needs \usepackage{booktabs}. Under each value is its 95% interval."]
    lines += [r"{\setlength{\tabcolsep}{4pt}%"]
    lines += [rf"\begin{{tabular}}{{{'l' * len(factors)}{'c' * (len(results) + 1)}}}", r"\toprule"]
    lines += [row([_heading(labels[key]) for key in (*factors, "episodes", *results)]), r"\midrule"]
    for each in conditions:
        names = [escaped(labels.value(factor, factors_of(each)[factor])) for factor in factors]
        values = ["--" if each.get(name) is None else number(each[name], name) for name in results]
        ranges = [
            "--".join(number(end, name) for end in each["intervals"].get(name) or ()) for name in results
        ]
        lines.append(row([*names, str(each["episodes"] - each["failed"]), *values]) + "[-3pt]")
        lines.append(
            row([""] * (len(factors) + 1) + [rf"{{\scriptsize {ends}}}" for ends in ranges]) + "[2pt]"
        )
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", ""])


def _heading(text: str) -> str:
    """On several lines, so that the table fits a page."""
    stacked = r"\\".join(map(escaped, textwrap.wrap(text, 8, break_long_words=False)))
    return rf"\begin{{tabular}}[b]{{@{{}}c@{{}}}}{stacked}\end{{tabular}}"
