"""The error for a caller's mistake, as opposed to a bug."""


class NormsError(ValueError):
    """Raised for a name, a decision, a setting or a repository that cannot be used."""
