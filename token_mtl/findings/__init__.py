"""From a post's scores to what a person is told: which aspects, how grave, and in which words."""
