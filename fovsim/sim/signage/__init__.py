"""Generated signs of several kinds, which hang by their own landmarks."""
