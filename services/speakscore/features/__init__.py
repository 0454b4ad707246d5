"""Measures of an answer, one module for each family."""
