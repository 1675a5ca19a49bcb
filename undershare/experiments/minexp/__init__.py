"""The Minimum Exposure paper's experiments."""
