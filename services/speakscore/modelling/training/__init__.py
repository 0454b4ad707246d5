"""From rated answers to a model bundle."""
