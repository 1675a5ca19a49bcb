"""From labelled posts to a trained detector, and training under Lightning."""
