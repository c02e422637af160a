"""Trains the palm net on rendered arms, tables and shadows. Run `python -m training.hands`."""
