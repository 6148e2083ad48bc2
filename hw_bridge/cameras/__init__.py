"""The camera drivers, and what they share."""
