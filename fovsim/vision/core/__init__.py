"""What the vision models share: array checks, filters and homographies."""
