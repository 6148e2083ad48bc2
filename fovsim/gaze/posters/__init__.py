"""Deciding whether a fixated poster is the one sought."""
