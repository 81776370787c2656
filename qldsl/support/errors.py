"""The error that every layer may raise."""


class UsageError(ValueError):
    """An option or argument is wrong, whatever the world says."""
