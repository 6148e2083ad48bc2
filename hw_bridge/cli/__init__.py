"""The `fovsim hw` commands. Each imports what it needs when it runs."""
