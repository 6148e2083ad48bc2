"""The templates of all pages, which escape whatever they are given."""

from functools import cache

import jinja2


@cache
def templates_of(package: str) -> jinja2.Environment:
    """Its own, and those of the search report."""
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader(__package__)])
    return jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
