"""Commands that rebuild the shipped models and data from the public corpora."""

from speakscore.records import FEATURE_VERSIONS, Recipe

FEATURE_VERSION = FEATURE_VERSIONS[-1]  # the one whose weights these commands write
RECIPE = Recipe(unit="span", feature_version=FEATURE_VERSION)
