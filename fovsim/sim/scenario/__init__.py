"""Scenario files: their fields, their checks and their loading."""
