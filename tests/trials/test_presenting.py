"""What a study gives its readers: the report, the figures and the LaTeX table."""

import csv
import json
import math
import shlex
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import binomtest

from fovsim.experiments.trials import write_report
from fovsim.experiments.trials.comparison import comparisons
from fovsim.experiments.trials.drawing import as_files, plot_figure
from fovsim.experiments.trials.labels import Labels
from fovsim.experiments.trials.latex import escaped, results_table
from fovsim.experiments.trials.plots import plots_of
from fovsim.experiments.trials.summary import Tally, _differences
from fovsim.experiments.trials.target_bins import detection_by

AWKWARD = r"""[_a] $x^2$ & 5% #1 {\input{b}} ~<i>|--"q" α ≤ é"""


@pytest.fixture
def summary(reference):
    return json.loads(reference[1].stdout)


def table(reference, name):
    return list(csv.DictReader((reference[0] / name).read_text().splitlines()))


def test_a_phone_shows_the_rows_and_pictures_of_each_cause(reference, on_a_phone):
    page = on_a_phone((reference[0] / "report.html").read_text(encoding="utf-8"))
    assert page.locator(".verdict p").count() == 2
    listed = [line.split()[:3] for line in page.locator(".episodes tr:has(td)").all_inner_texts()]
    assert listed == [[row["row"], row["seed"], row["found"]] for row in table(reference, "episodes.csv")]
    misses = {(row["outcome"], row["row"], row["agent"]) for row in table(reference, "targets.csv")}
    causes = [heading.partition(":")[0].lower() for heading in page.locator("h3").all_inner_texts()]
    assert set(causes) == {outcome for outcome, *_ in misses} - {"found", "out of sight"} != set()
    for cause, pictures in zip(causes, page.locator(".misses").all(), strict=True):
        commands = [shlex.split(text) for text in pictures.locator("code").all_inner_texts()]
        assert commands and all((cause, row, agent) in misses for *_, row, _, agent in commands)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert len(json.loads((reference[0] / "misses.json").read_text())["rows"]) <= 5


def test_each_figure_is_a_pdf_and_an_svg_of_the_summarys_numbers(reference, summary):
    plots = {plot.name: plot for plot in plots_of(summary, Labels({}, summary["conditions"]))[0]}
    assert {"accuracy-by-target_count", "detection_rate-by-distance", "detection_rate-by-size_deg"} < {*plots}
    for name in plots:
        assert (reference[0] / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert ElementTree.parse(reference[0] / f"figures/{name}.svg").getroot().tag.endswith("svg")
    four, two = summary["conditions"][::2]
    points = [
        (each["set"]["target.count"], each["fixations"], *each["intervals"]["fixations"])
        for each in (two, four)
    ]
    assert plots["fixations-by-target_count"].lines[0] == ("mine:Finder", points)


def test_apparent_size_is_the_angle_that_a_sign_spans(reference):
    scenario = json.loads((reference[0] / "experiment.json").read_text())["conditions"][0]["scenario"]
    side = scenario["target"]["size"][0]
    for row in (row for row in table(reference, "targets.csv") if row["label"] == "sign"):
        assert 0.6 < float(row["size_deg"]) / math.degrees(side / float(row["distance"])) < 1.03


def test_labels_stay_text_in_figures(summary):
    labels = Labels({"mine:Finder": "_" + AWKWARD[:40], "target.count:2": "$2$\x00"}, summary["conditions"])
    plot = plots_of(summary, labels)[0][0]
    svg = ElementTree.fromstring(as_files(lambda: plot_figure(plot), "a test")["svg"])
    assert {"_" + AWKWARD[:40], "$2$"} < set(svg.itertext())


def test_labels_stay_text_in_latex(summary, tmp_path):
    assert escaped(r"[\a_{b}] 5% & $~") == r"{[}\textbackslash{}a\_\{b\}] 5\% \& \$\textasciitilde{}"
    if not shutil.which("pdflatex"):
        pytest.skip("no pdflatex on PATH")
    labels = Labels(dict.fromkeys(("mine:Finder", "fixations"), AWKWARD), summary["conditions"])
    body = results_table(summary, labels, [])
    paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}" + body + r"\end{document}"
    (tmp_path / "paper.tex").write_text(paper, encoding="utf-8")
    run = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout[-1500:]


def test_a_report_is_relabelled_without_the_users_code_and_spares_their_files(
    reference, tmp_path, in_process
):
    folder = shutil.copytree(reference[0], tmp_path / "out")
    write_report(folder, {"mine:Finder": "<Ours>"})
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;Ours&gt;, target.count = 4" in page and "image/jpeg" in page
    assert r"\textless{}Ours" in (folder / "figures/results.tex").read_text()
    (folder / "figures/results.tex").write_text("my own")
    write_report(folder)
    assert (folder / "figures/results.tex").read_text() == "my own"
    for name in ("summary.json", "targets.csv", "journal.jsonl"):
        assert (folder / name).read_bytes() == (reference[0] / name).read_bytes()


def test_bins_follow_the_truth_and_pool_only_what_moves_the_targets():
    distances = np.random.default_rng(0).uniform(1, 9, 200)
    targets = np.column_stack([np.arange(200), distances < 4, distances, np.full(200, np.nan)])
    sets = [{"target.size": size, "profile": "paper"} for size in (1, 2)]
    by = detection_by([({"set": each}, targets[n::2]) for n, each in enumerate(sets)], 200)
    (series,) = by["distance"]["series"]
    assert series["set"] == {"profile": "paper"} and by["size_deg"]["unmeasured"] == 200
    for each in series["bins"]:
        own = distances[(distances >= each["low"]) & (distances <= each["high"])]
        assert (each["targets"], each["found"]) == (25, (own < 4).sum())
        wilson = binomtest(each["found"], 25).proportion_ci(method="wilson")
        assert each["interval"] == pytest.approx(wilson, abs=1e-5)


@pytest.mark.parametrize(
    ("a", "b", "start"),
    [
        (([4, 4], 9), ([1, 2], 9), "a is better than b: it finds more of the targets, by 62.5 points"),
        (([1, 2], 9), ([4, 4], 5), "b is better than a: it finds more of the targets, by 62.5 points"),
        (([4, 4], 9), ([4, 4], 5), "b is better than a: it needs fewer fixations, by 4.0"),
        (([4, 4], 9), ([1, 2], 5), "a is better than b, though slower: it finds more"),
        (([4, 1], 5), ([0, 4], 9), "a is better than b: it needs fewer fixations, by 4.0. They found 62.5%"),
        (([4, 1], 9), ([0, 4], 5), "Neither a nor b is clearly better"),
        (([4, 1], 9), ([0, 4], 9), "No clear difference between a and b on 10 seeds"),
    ],
)
def test_a_sentence_says_which_agent_is_better(a, b, start):
    def tally(agent, finds, fixations):
        same = {
            "targets": 4,
            "truncated": False,
            "false_positives": 0,
            "task_seconds": 1,
            "table_i_seconds": 1,
        }
        results = ({**same, "found": found, "fixations": fixations} for found in finds * 5)
        empty = {"error": None, "targets": [], "reports": []}
        records = ({**empty, "row": row, "result": result} for row, result in enumerate(results, 1))
        return Tally({"agent": agent, "scenario": "room", "set": {}}, records, 10)

    tallies = [tally("a", *a), tally("b", *b)]
    study = {"conditions": [each.summary() for each in tallies], "differences": list(_differences(tallies))}
    (sentence,) = comparisons(study, Labels({}, study["conditions"]))
    assert sentence.startswith(start)
