"""Test items: what they hold, how they are read from files, and how an answer to one is marked."""
