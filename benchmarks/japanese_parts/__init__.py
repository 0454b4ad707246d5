"""The parts of `benchmarks.japanese`."""
