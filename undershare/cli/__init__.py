"""The everyday commands, a module each. Heavy imports wait until `run`."""
