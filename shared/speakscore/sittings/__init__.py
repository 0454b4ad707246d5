"""Tests that candidates take: item selection, progress and the report."""
