"""The paper's PD repository: groups, decisions and rules in one SQLite file."""
