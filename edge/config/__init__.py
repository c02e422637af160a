"""The config file: its schema, its reader and its store."""
