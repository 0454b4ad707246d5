"""The language of a spontaneous English answer, word by word, for the families that rate it."""
