"""Judges Japanese by its sounds. These modules need the extra `ja`, so they are imported on first use."""
