"""The scorers that a bundle can hold."""
