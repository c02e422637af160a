"""Seeded, labelled rounds of blackjack as timed acts, with no pictures."""
