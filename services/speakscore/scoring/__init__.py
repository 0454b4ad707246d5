"""Screening, miscues, and the scorers of a model bundle."""
