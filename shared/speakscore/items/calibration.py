"""Item parameters from candidates' answers, by marginal maximum likelihood on the `mirt` library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from mirt.estimation.em import EMEstimator
from mirt.estimation.latent_density import GaussianDensity
from mirt.estimation.priors import LogNormalPrior, NormalPrior
from mirt.models.polytomous import GradedResponseModel

from speakscore.errors import SpeakscoreError
from speakscore.items.irt import Parameters

# With fewer anchors than this, the group's own mean and spread cannot be told from noise.
MIN_ANCHORS = 5
# A category that nobody reached leaves two thresholds equal, and the model needs them in order.
MIN_THRESHOLD_GAP = 0.01


@dataclass(frozen=True)
class ItemCalibration:
    parameters: list[Parameters]
    group_mean: float
    group_sd: float


def calibrate(
    answers: np.ndarray, categories: Sequence[int], anchors: Mapping[int, Parameters] | None = None
) -> ItemCalibration:
    """Estimate item parameters from a candidate-by-item matrix, with -1 where an item was not shown.

    Anchors keep their parameters, and so put the other items on their scale even when these candidates are
    abler or weaker than the earlier ones. Without anchors, these candidates define the scale.
    """
    anchors = anchors or {}
    model = GradedResponseModel(len(categories), n_categories=list(categories))
    start = {name: values.copy() for name, values in model.parameters.items()}
    free = {name: mask.copy() for name, mask in model.free_parameter_masks.items()}
    for index, anchor in anchors.items():
        start["discrimination"][index] = anchor.discrimination
        start["thresholds"][index, : len(anchor.thresholds)] = anchor.thresholds
        free["discrimination"][index] = free["thresholds"][index] = False
    model.set_parameters(**start)
    model.set_free_parameter_masks(free)
    linked = len(anchors) >= MIN_ANCHORS
    group = GaussianDensity(estimate_mean=linked, estimate_cov=linked)
    fit = EMEstimator(
        n_quadpts=61,
        tol=1e-6 * len(answers),
        latent_density=group,
        compute_standard_errors=False,
        use_gpu=False,
        # Weak priors keep an item that everybody passes, or that few have seen, at finite values.
        item_priors={"discrimination": LogNormalPrior(0.3, 0.5), "thresholds": NormalPrior(0, 2)},
    ).fit(model, answers, start="model")
    if not fit.converged:
        raise SpeakscoreError(
            f"The calibration did not settle in {fit.n_iterations} rounds, so nothing was changed. "
            "It needs more candidates, or more items answered by each."
        )
    parameters = [
        anchors.get(index) or _rounded(model.discrimination[index], model.thresholds[index, : count - 1])
        for index, count in enumerate(categories)
    ]
    return ItemCalibration(parameters, float(group.mean[0]), float(np.sqrt(group.cov[0, 0])))


def _rounded(discrimination: float, thresholds: np.ndarray) -> Parameters:
    gaps = MIN_THRESHOLD_GAP * np.arange(len(thresholds))
    ordered = np.maximum.accumulate(thresholds - gaps) + gaps
    return Parameters(round(float(discrimination), 3), tuple(ordered.round(3).tolist()))
