"""The error that users are meant to see."""


class InputError(ValueError):
    """Data, settings or a request that cannot be used. The message names the cause and the fix."""
