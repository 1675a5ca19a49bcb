"""The error for a caller's mistake, as opposed to a bug."""


class MinExpError(ValueError):
    """Raised for a rule, a table or a setting that cannot be used."""
