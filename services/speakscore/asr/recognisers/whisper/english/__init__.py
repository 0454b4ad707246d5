"""The default checkpoint with the faster English decoder of feature version 2."""
