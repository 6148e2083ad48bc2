"""The error that every head raises."""


class HeadError(RuntimeError):
    """The head could not do what was asked."""
