"""Minimum Exposure on files and typed-in answers: reading applications, and writing forms."""
