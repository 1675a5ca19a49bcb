"""Hydra tasks: plain functions from a config and an output folder to metrics."""
