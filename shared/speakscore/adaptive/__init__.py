"""Tests made of items: the response model, the choice of items, and the report."""
