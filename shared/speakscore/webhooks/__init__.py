"""Signed callbacks: the outbox, its log, and which URLs may receive them."""
