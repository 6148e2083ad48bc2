"""Cameras that are opened by URL."""
