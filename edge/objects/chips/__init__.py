"""Chips: finding them in a picture, and following stacks through a video."""
