"""The database, which is the truth about every answer, and the audio beside it."""
