"""Sentence encoders: from posts to embeddings."""
