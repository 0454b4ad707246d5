"""The tables that `benchmarks.accuracy` prints."""
