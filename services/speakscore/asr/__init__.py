"""Voice activity, recognition and alignment."""
