"""The Privacy Dynamics paper's experiments."""
