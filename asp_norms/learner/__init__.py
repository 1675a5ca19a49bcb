"""The privacy inference engine: exact reductions in numpy, then the search in clingo."""
