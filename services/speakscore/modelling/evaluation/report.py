"""The evaluation as one HTML file that needs no other."""

import base64
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, StrictUndefined
from matplotlib.figure import Figure

from speakscore.modelling.datasets.examples import ScoredAnswer
from speakscore.modelling.evaluation import display
from speakscore.modelling.evaluation.findings import rated_for, score_pairs
from speakscore.models.measures import MEASURES
from speakscore.ratings.agreement import GROUP_THRESHOLDS, rounded

_TEMPLATE = Path(__file__).with_name("report.html")
_MACHINE, _RATERS = "#2563a8", "#d9822b"
_MAX_POINTS = 3000
_MAX_BANDS = 11


def render_report(title: str, evaluation: Mapping[str, Any], scored: Sequence[ScoredAnswer]) -> str:
    sections = {
        name: _section(name, trait, rated_for(name, scored))
        for name, trait in evaluation["traits"].items()
        if trait["answers"]
    }
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    return environment.from_string(_TEMPLATE.read_text("utf-8")).render(
        title=title,
        evaluation=evaluation,
        sections=sections,
        display=display,
        limit=GROUP_THRESHOLDS["smd"][1],
    )


def _section(name: str, trait: Mapping[str, Any], scored: list[ScoredAnswer]) -> dict[str, Any]:
    machine, human = score_pairs(name, scored)
    low, high = trait["scale"]
    whole_points = float(low).is_integer() and float(high).is_integer() and 2 < high - low + 1 <= _MAX_BANDS
    levels = np.linspace(low, high, int(high - low + 1) if whole_points else _MAX_BANDS)
    step = levels[1] - levels[0]
    confusion = np.zeros((len(levels), len(levels)), int)
    bands = [
        np.clip(rounded((side - low) / step), 0, len(levels) - 1).astype(int) for side in (human, machine)
    ]
    np.add.at(confusion, tuple(bands), 1)
    return {
        "scatter": _scatter(machine, human, levels),
        "distributions": _distributions(confusion, levels),
        "levels": [f"{level:.3g}" for level in levels],
        "confusion": confusion.tolist(),
        "most": confusion.max(),
        "correlations": _correlations(scored, machine, human),
    }


def _correlations(
    scored: list[ScoredAnswer], machine: np.ndarray, human: np.ndarray
) -> list[tuple[str, float, float]]:
    """List each measure's label and its r with the raters and with the machine, strongest first."""
    rows = []
    for name, measure in MEASURES.items():
        columns = np.array([[case.measures.get(name, np.nan) for case in scored], human, machine])
        columns = columns[:, np.isfinite(columns[0])]
        if columns.shape[1] > 2 and np.ptp(columns, axis=1).all():
            with_raters, with_machine = np.corrcoef(columns)[0, 1:]
            rows.append((f"{measure.label} ({name})", with_raters, with_machine))
    return sorted(rows, key=lambda row: -abs(row[1]))


def _scatter(machine: np.ndarray, human: np.ndarray, levels: np.ndarray) -> str:
    figure, random, step = (
        Figure((4.4, 3.8), layout="constrained"),
        np.random.default_rng(0),
        levels[1] - levels[0],
    )
    shown = random.permutation(len(human))[:_MAX_POINTS]
    ends = levels[0] - step / 2, levels[-1] + step / 2
    axes = figure.subplots()
    axes.plot(ends, ends, color="#999", linewidth=1)
    jittered = human[shown] + random.uniform(-0.2, 0.2, len(shown)) * step
    axes.scatter(
        jittered, machine[shown], s=12, color=_MACHINE, alpha=0.6 if len(shown) < 300 else 0.25, linewidths=0
    )
    axes.set(xlabel="Raters (jittered)", ylabel="Machine", xlim=ends, ylim=ends, xticks=levels, yticks=levels)
    return _picture(figure)


def _distributions(confusion: np.ndarray, levels: np.ndarray) -> str:
    figure, width = Figure((4.4, 3.8), layout="constrained"), 0.4 * (levels[1] - levels[0])
    axes = figure.subplots()
    axes.bar(levels - width / 2, confusion.sum(axis=1), width, color=_RATERS, label="Raters")
    axes.bar(levels + width / 2, confusion.sum(axis=0), width, color=_MACHINE, label="Machine")
    axes.set(xlabel="Rounded score", ylabel="Answers", xticks=levels)
    axes.legend(frameon=False)
    return _picture(figure)


def _picture(figure: Figure) -> str:
    figure.axes[0].spines[["top", "right"]].set_visible(False)
    figure.savefig(saved := io.BytesIO(), format="png", dpi=150)
    return "data:image/png;base64," + base64.b64encode(saved.getvalue()).decode()
