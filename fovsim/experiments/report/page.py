"""Fills in the report's template. The page is one file, with no scripts and no links to outside."""

from typing import Any

import jinja2

from fovsim.experiments.report.drawings import floor_plan, weight_chart
from fovsim.experiments.report.journal import Journal
from fovsim.sim.truth import GroundTruth


def report_page(result: dict[str, Any], journal: Journal, truth: GroundTruth | None) -> str:
    loader = jinja2.PackageLoader(__package__)
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    return templates.get_template("report.html").render(
        result=result, journal=journal, plan=floor_plan(journal, truth), chart=weight_chart(journal)
    )
