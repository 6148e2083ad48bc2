"""One search in progress on any head."""
