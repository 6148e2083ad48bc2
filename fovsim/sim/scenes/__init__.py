"""Worlds that are one mesh."""
