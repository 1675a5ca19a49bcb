"""The Min-Exp module: the cheapest set of fields that proves every wanted goal of a graph."""
