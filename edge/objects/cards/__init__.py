"""Playing cards: found by their indices, read by a small net, and followed through video."""

RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUITS = ("S", "H", "D", "C")
UNREAD = "?"
LEAST_WIDTH = 60
"""How many pixels wide a card must be, to be read."""
