"""The parts of the language benchmark. Each gives a Markdown table."""
