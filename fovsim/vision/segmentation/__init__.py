"""The mask of the object at a fixation."""
