"""The error for a caller's mistake, as opposed to a bug."""


class TokenError(ValueError):
    """Raised for data, a setting or a saved model that cannot be used."""
