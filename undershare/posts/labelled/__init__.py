"""Labelled posts, from any supported file to the rows that a run trains on or scores."""
