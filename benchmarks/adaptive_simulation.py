"""Adaptive tests against random forms, and the recovery of item parameters, in simulation.

    python -m benchmarks.adaptive_simulation [--banks 5] [--no-recovery]

2,000 candidates of ability N(0, 1) take tests from 200 right-or-wrong items, with discrimination
lognormal(0.3, 0.3) and difficulty N(0, 1). For the recovery, each answers 15 of 60 items, half of which have
four categories. The answers follow the model, so real tests will do less well.
Every figure follows from the seeds, and none is a timing.
"""

import numpy as np
import typer

from speakscore.items.calibration import calibrate
from speakscore.sittings.simulation import Simulation, draw_items, simulate

CANDIDATES, ITEMS, RANDOM_LENGTH, ADAPTIVE_LENGTH = 2000, 200, 20, 10


def _matching_length(adaptive: Simulation, target: float) -> str:
    matching = np.flatnonzero(adaptive.rmse_by_length <= target)
    return str(matching[0] + 1) if len(matching) else f"over {ADAPTIVE_LENGTH}"


def compare(seed: int) -> None:
    random = np.random.default_rng(seed)
    items, abilities = draw_items(ITEMS, random), random.normal(size=CANDIDATES)
    target = simulate(items, abilities, RANDOM_LENGTH, random, adaptive=False).rmse_by_length[-1]
    for name, kinds in (("one kind", None), ("five kinds, balanced", list("abcde") * (ITEMS // 5))):
        adaptive = simulate(items, abilities, ADAPTIVE_LENGTH, random, kinds=kinds)
        covered = np.abs(adaptive.estimates[:, -1] - abilities) <= 1.645 * adaptive.standard_errors
        print(
            f"bank {seed}, {name}: RMSE {target:.3f} on {RANDOM_LENGTH} random items and "
            f"{adaptive.rmse_by_length[-1]:.3f} on {ADAPTIVE_LENGTH} adaptive ones, which match it at "
            f"{_matching_length(adaptive, target)}; highest exposure {adaptive.exposure.max():.1%}; "
            f"90% intervals hold {covered.mean():.1%}",
            flush=True,
        )


def recover(adaptive: bool) -> None:
    """Calibrate sixty simulated items, half with four categories, of which each candidate answers 15."""
    random = np.random.default_rng(0)
    items = draw_items(30, random) + draw_items(30, random, categories=4)
    answers = simulate(
        items, random.normal(size=CANDIDATES), 15, random, adaptive=adaptive, max_exposure=0.4
    ).categories
    estimates = calibrate(answers, [len(item.thresholds) + 1 for item in items]).parameters
    pairs = [(items[index], estimates[index]) for index in np.flatnonzero((answers >= 0).sum(axis=0) >= 200)]
    for name in ("discrimination", "thresholds"):
        true, estimated = (np.hstack([getattr(pair[side], name) for pair in pairs]) for side in (0, 1))
        print(
            f"{'adaptive tests' if adaptive else 'random forms'}, {len(pairs)} items with 200 answers: "
            f"{name} r {np.corrcoef(true, estimated)[0, 1]:.3f}, "
            f"RMSE {np.sqrt(np.mean((estimated - true) ** 2)):.3f}",
            flush=True,
        )


def main(banks: int = 5, recovery: bool = True) -> None:
    for seed in range(banks):
        compare(seed)
    if recovery:
        recover(adaptive=False)
        recover(adaptive=True)


if __name__ == "__main__":
    typer.run(main)
