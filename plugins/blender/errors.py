"""The failure that the user is told about."""


class ScoringError(Exception):
    """Its message says what to do. The project has not been changed."""
