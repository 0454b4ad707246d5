"""The command line: the only place that puts several services together."""
