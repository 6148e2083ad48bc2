"""Watching a search: the live page, and the animation. Only the page needs viser."""
