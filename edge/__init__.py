"""Catwalk: a ceiling camera that watches hands and objects on a table."""
