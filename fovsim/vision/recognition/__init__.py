"""Naming objects: features, the classifier and the model file."""
