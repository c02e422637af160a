"""Renders tables of cards and trains the finder and the reader on them."""
