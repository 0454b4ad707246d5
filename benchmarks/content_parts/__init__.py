"""The cases of `benchmarks.content`."""
