"""Zones, and who did what to which article."""
