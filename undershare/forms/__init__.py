"""Smaller forms: files of applications and rules, and the tasks that learn and score rules."""
