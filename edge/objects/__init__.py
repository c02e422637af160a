"""The people at the table and the articles on it."""
