"""Readers of the files that hold groups, contacts and past decisions."""
