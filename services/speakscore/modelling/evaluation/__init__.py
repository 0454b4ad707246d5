"""How well a model agrees with raters, as figures and as a report."""
