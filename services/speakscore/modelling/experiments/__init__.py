"""The experiments of the two papers, on any rated table."""
