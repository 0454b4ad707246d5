"""Models that decide whether a word of the text was misread, or only misrecognised."""
