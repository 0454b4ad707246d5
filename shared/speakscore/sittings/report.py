"""The report's shapes, which live in `speakscore.report` so that the client can import them."""

from speakscore.report import (
    AbilityEstimate,
    Construct,
    Level,
    ProvisionalReason,
    ReportedTurn,
    State,
    Status,
    Summary,
    Total,
    TraitScore,
)

__all__ = [
    "AbilityEstimate",
    "Construct",
    "Level",
    "ProvisionalReason",
    "ReportedTurn",
    "State",
    "Status",
    "Summary",
    "Total",
    "TraitScore",
]
