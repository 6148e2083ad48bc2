"""Measures the claims of both papers. `docs/reproduction.md` explains the results."""
