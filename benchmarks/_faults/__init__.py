"""The scenarios of the fault benchmark. Each takes a size, so that the tests can run it short."""
