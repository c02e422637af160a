"""Reads the files that Catwalk stores and those that people write. A newer version of any is refused."""
