"""Attention proposes where to look."""

from fovsim.gaze.attention.base import Attention

__all__ = ["Attention"]
