"""The parts of `benchmarks.integrity`."""
