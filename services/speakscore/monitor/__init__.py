"""Drift, agreement with raters, backlog and the recovery of lost work."""
