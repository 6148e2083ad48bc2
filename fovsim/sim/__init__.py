"""The simulated room and head."""
