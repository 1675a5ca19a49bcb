"""The application layer: users' files in and out, Hydra tasks and commands."""
