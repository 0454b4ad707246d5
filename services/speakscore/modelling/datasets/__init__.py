"""Rated answers, from a table or from the service's database."""
