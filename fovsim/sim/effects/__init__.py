"""What makes real signs hard: their own condition, a camera's processing, and a sample from a phone."""
