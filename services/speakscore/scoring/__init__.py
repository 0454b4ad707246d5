"""Screening, estimators and training."""
