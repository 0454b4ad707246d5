"""Audio decoding and pitch tracking."""
