"""An evaluation as rows of text, for the terminal, the report and the model card."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from speakscore.ratings.agreement import GROUP_THRESHOLDS, THRESHOLDS
from speakscore.ratings.thresholds import LABELS, rule

Grid = tuple[list[str], list[list[str]]]  # a header and its rows

_VERDICTS = {True: "pass", False: "FAIL", None: ""}


def figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:z.3f}"


def _interval(estimate: Mapping[str, Any]) -> str:
    return "" if estimate["low"] is None else f"{figure(estimate['low'])} to {figure(estimate['high'])}"


def statistics_grid(trait: Mapping[str, Any]) -> Grid:
    """Tabulate a trait's statistics, leaving out any that cannot be computed (PRMSE with one rater)."""
    rows = [
        [
            label,
            figure(estimate["value"]),
            _interval(estimate),
            rule(THRESHOLDS.get(name)),
            _VERDICTS[estimate["passed"]],
        ]
        for name, label in LABELS.items()
        if (estimate := trait["statistics"][name])["value"] is not None or name == "r"
    ]
    rows.append(["Ratings within the 90% interval", figure(trait["interval_coverage"]), "", "", ""])
    return ["Statistic", "Value", "95% interval", "Usual threshold", "Verdict"], rows


def groups_grid(trait: Mapping[str, Any]) -> Grid:
    rows = []
    for name, group in trait["groups"].items():
        statistics, smd = group["statistics"], group["statistics"]["smd"]
        figures = [
            figure(statistics[statistic]["value"]) for statistic in ("r", "qwk", "rmse", "exact", "smd")
        ]
        rows.append(
            [name, str(group["answers"]), *figures, _interval(smd), _VERDICTS[smd["passed"]] or "too few"]
        )
    verdict = f"SMD {rule(GROUP_THRESHOLDS['smd'])}"
    return ["Group", "Answers", "r", "QWK", "RMSE", "Exact", "SMD", "95% interval", verdict], rows


def summary_grid(evaluation: Mapping[str, Any]) -> Grid:
    rows = []
    for name, trait in evaluation["traits"].items():
        statistics = trait["statistics"]
        r = f"{figure(statistics['r']['value'])} ({_interval(statistics['r'])})".removesuffix(" ()")
        figures = [figure(statistics[statistic]["value"]) for statistic in ("qwk", "rmse", "smd")]
        coverage = figure(trait["interval_coverage"])
        rows.append([name, str(trait["answers"]), r, *figures, coverage, _VERDICTS[trait["passed"]]])
    return ["Trait", "Answers", "r (95% interval)", "QWK", "RMSE", "SMD", "In interval", "Thresholds"], rows


def counts(evaluation: Mapping[str, Any]) -> str:
    speakers = f" from {evaluation['speakers']} speakers" if evaluation["speakers"] else ""
    left_out = ", ".join(f"{count} {reason}" for reason, count in evaluation["left_out"].items())
    return f"{evaluation['answers']} answers{speakers}. Left out: {left_out or 'none'}."


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)
