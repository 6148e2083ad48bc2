"""Generates furnished rooms from a scenario and a seed."""
