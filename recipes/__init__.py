"""Commands that rebuild the shipped models and data from the public corpora."""
