"""Checks across a tenant's answers: the same recording twice, and words shared with others or with a list."""
