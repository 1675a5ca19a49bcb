"""Sharing norms for a user: her files, the service behind every interface, and the Hydra tasks."""
