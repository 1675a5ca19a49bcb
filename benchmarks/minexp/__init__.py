"""Minimum Exposure, side by side with its peers."""
