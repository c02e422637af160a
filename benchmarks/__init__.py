"""Speed beside peers and accuracy on data. Run one with `python -m benchmarks NAME`."""
