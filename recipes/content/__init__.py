"""Builds the weights of the `relevance` features: `python -m recipes.content`."""
