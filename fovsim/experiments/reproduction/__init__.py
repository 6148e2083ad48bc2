"""Measures the claims of both papers. `docs/reproduction.md` holds a run and explains it."""
