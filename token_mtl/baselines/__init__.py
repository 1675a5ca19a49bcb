"""The paper's experiments (sections 3.2, 3.3 and 6), on arrays."""
