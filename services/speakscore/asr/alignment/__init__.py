"""Forced alignment of words with the audio."""
