"""The optimisation of section 4.3, as batched tensor operations."""
