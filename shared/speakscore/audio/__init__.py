"""Decoding recordings, and their pitch."""
