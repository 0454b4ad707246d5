"""Trains the networks that judge English pronunciation: the phone model, classifier and scorer."""
