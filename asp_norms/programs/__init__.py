"""The answer set programs."""

from functools import cache
from importlib.resources import files


@cache
def program(name: str) -> str:
    return (files(__name__) / f"{name}.lp").read_text("utf-8")
