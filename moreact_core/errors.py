"""The one exception that users are meant to read."""


class MoReactError(Exception):
    """Bad input or a missing piece. The message is one line that names the cause and the remedy."""
