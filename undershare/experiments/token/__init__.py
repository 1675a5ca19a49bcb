"""The TOKEN paper's experiments, and the recipe of the ready-made detector."""
