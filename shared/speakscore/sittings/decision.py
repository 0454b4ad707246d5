"""Sets a total or an ability against a form's pass mark and bands."""

from speakscore.items.form import Cuts
from speakscore.report import Decision, Estimate


def margin(estimate: Estimate, cut: float) -> float | None:
    """Return how far into the interval a cut score lies, from 0 at the value to 1 at its end, or None.

    Reaching a cut passes it, so an interval that begins at the cut does not cross it.
    """
    if estimate.low is None or estimate.high is None or not estimate.low < cut <= estimate.high:
        return None
    end = estimate.low if cut <= estimate.value else estimate.high
    return abs((cut - estimate.value) / (end - estimate.value))


def decide(cuts: Cuts, estimate: Estimate) -> Decision | None:
    if not cuts.cut_scores:
        return None
    crossed = [(depth, cut) for cut in cuts.cut_scores if (depth := margin(estimate, cut)) is not None]
    reached = [(start, name) for name, start in cuts.bands.items() if estimate.value >= start]
    return Decision(
        pass_mark=cuts.pass_mark,
        passed=None if cuts.pass_mark is None else estimate.value >= cuts.pass_mark,
        band=max(reached)[1] if reached else None,
        borderline=bool(crossed),
        nearest_cut=min(crossed)[1] if crossed else None,
    )
