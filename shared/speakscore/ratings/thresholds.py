"""The agreement statistics and their usual thresholds in words, and why an evaluation failed them."""

from collections.abc import Iterator

from pydantic import BaseModel

from speakscore.ratings.agreement import GROUP_THRESHOLDS, THRESHOLDS

LABELS = {
    "r": "Pearson r",
    "qwk": "Quadratic weighted kappa",
    "smd": "Standardised mean difference",
    "rmse": "RMSE",
    "exact": "Exact agreement",
    "adjacent": "Adjacent agreement",
    "prmse": "PRMSE",
    "degradation_r": "Degradation in r",
    "degradation_qwk": "Degradation in QWK",
    "human_r": "Human-human r",
    "human_qwk": "Human-human QWK",
    "human_exact": "Human-human exact agreement",
    "human_adjacent": "Human-human adjacent agreement",
    "machine_mean": "Mean, machine",
    "rating_mean": "Mean, raters",
    "machine_sd": "SD, machine",
    "rating_sd": "SD, raters",
}


def rule(accepted: tuple[float, float] | None) -> str:
    if accepted is None:
        return ""
    low, high = accepted
    return f"within ±{high:.2f}" if low == -high else f"at least {low:.2f}"


class _Estimate(BaseModel):
    value: float | None = None
    passed: bool | None = None


class _Agreement(BaseModel):
    statistics: dict[str, _Estimate]
    groups: dict[str, "_Agreement"] = {}

    def failures(self, thresholds: dict[str, tuple[float, float]]) -> Iterator[str]:
        for name, accepted in thresholds.items():
            if (
                (estimate := self.statistics.get(name))
                and estimate.passed is False
                and estimate.value is not None
            ):
                yield f"{LABELS[name]} is {estimate.value:.3f}, and should be {rule(accepted)}."


class Evaluation(BaseModel):
    """The part of an evaluation document that is held to the thresholds."""

    traits: dict[str, _Agreement] = {}

    def failures(self) -> Iterator[str]:
        """Yield a sentence for each threshold that is missed."""
        for trait, agreement in self.traits.items():
            if agreement.statistics.get("r", _Estimate()).value is None:
                yield f"{trait}: agreement cannot be measured, since the scores or the ratings do not vary."
            yield from (f"{trait}: {failure}" for failure in agreement.failures(THRESHOLDS))
            for name, group in agreement.groups.items():
                yield from (
                    f"{trait}, group {name}: {failure}" for failure in group.failures(GROUP_THRESHOLDS)
                )
