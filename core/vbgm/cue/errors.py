"""The one exception that means "the input is at fault"."""


class InputError(ValueError):
    """A file or option that cannot be used. The message is one line, fit to show to the user."""


class LimitError(InputError):
    """Input that is past one of the stated limits."""
