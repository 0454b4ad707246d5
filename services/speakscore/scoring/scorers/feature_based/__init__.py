"""The scorer of models made by `speakscore train`."""
