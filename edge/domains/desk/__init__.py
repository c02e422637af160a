"""Desks and benches: what the things are, what was done with them, and whether that was the plan."""
