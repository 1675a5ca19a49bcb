"""Identifiers and secrets, found by pattern and checksum in a text of any language."""
