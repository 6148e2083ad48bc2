"""Soft shadows, worked out once for a room that stands still."""
