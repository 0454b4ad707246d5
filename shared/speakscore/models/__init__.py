"""Model bundles: their format, the shipped ones, and their roll-out."""
