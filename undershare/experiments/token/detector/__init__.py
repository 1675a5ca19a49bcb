"""How the ready-made detector is built."""
