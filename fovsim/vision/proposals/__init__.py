"""From a wide view to the places that are worth a closer look."""
