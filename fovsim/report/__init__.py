"""The HTML report of one episode."""
