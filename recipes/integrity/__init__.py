"""Builds the weights of the integrity checks: the audio fingerprint and the speaker embeddings."""
