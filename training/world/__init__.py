"""People and things at tables, in 3-D. Each is rendered once, as a layer, and then painted and composed many times."""
