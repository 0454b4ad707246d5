"""English text normalisation: all the usual ways to read a written text aloud."""
