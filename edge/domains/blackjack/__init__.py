"""Follows rounds of casino blackjack and alerts on cheating and dealer errors."""
