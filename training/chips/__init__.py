"""Renders tables with chips and trains the net that finds them."""
