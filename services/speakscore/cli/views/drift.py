"""A drift report for the terminal."""

from speakscore.cli.views.tables import print_table
from speakscore.monitoring.findings import DriftReport


def print_report(report: DriftReport) -> None:
    print(f"{report.status}: {report.detail}")
    if not report.features:
        return
    print(f"{report.answers} answers from {report.speakers} speakers.\n")
    traits = sorted(report.score_shift, key=lambda trait: (trait != "overall", trait))[:1]
    print_table(
        [
            "feature",
            "reference",
            "table",
            "move",
            "threshold",
            *(f"effect on {t}" for t in traits),
            "drift",
        ],
        (
            [
                feature.name,
                f"{feature.reference_mean:.4g}",
                f"{feature.live_mean:.4g}",
                f"{feature.effect_size:+.2f}",
                f"{feature.threshold:.2f}",
                *(f"{feature.score_effect.get(trait, 0):+.2f}" for trait in traits),
                feature.direction if feature.drifted else "",
            ]
            for feature in report.features
        ),
    )
