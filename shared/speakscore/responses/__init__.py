"""Stored answers, their revisions, and the jobs that score them. The database row is the truth."""
