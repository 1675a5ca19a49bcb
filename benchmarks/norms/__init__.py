"""Privacy Dynamics against its peers, for speed and for what it catches."""
