"""Speech recognisers, one module or package for each kind."""
