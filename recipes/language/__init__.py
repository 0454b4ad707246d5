"""Builds the language models from the NICT JLE Corpus: first `tagger`, then `level`."""
