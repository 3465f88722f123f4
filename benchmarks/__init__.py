"""Timings of each feature through each interface. Run `python -m benchmarks`."""
