"""Finds and follows hands on the grid. `HandExtractor` is the way in."""
