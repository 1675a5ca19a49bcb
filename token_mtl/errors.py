"""The error for a caller's mistake, as opposed to a bug."""


class TokenError(ValueError):
    """Raised for data, a setting or a saved model that cannot be used."""


class TrainingDataError(TokenError):
    """Raised by `Detector.fit` if the fault is in the rows or labels, not in a setting."""
