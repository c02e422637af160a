"""Real brokers, device processes and serial cables on this machine, for the fault benchmark and the tests."""
