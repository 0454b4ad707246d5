"""Metric families from values keyed by their labels."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from speakscore.monitoring.counters import SUM, Labels

_PREFIX = "speakscore_"


def gauge(name: str, help_text: str, labels: Labels, values: Mapping[Labels, float | None]) -> Metric:
    family = GaugeMetricFamily(_PREFIX + name, help_text, labels=labels)
    for key, value in values.items():
        if value is not None:
            family.add_metric(key, value)
    return family


def counter(
    name: str,
    help_text: str,
    labels: Labels,
    amounts: Iterable[tuple[Labels, float]],
    known: Iterable[Labels],
) -> Metric:
    """Build a counter. The `known` series start at 0, or Prometheus would miss their first increase."""
    sums = defaultdict(float, dict.fromkeys(known, 0.0))
    for key, amount in amounts:
        sums[key] += amount
    family = CounterMetricFamily(_PREFIX + name, help_text, labels=labels)
    for key, value in sorted(sums.items()):
        family.add_metric(key, value)
    return family


def histogram(
    name: str,
    help_text: str,
    labels: Labels,
    amounts: Iterable[tuple[Labels, float]],
    known: Iterable[Labels],
    buckets: Sequence[float],
) -> Metric:
    """Build a histogram. The last label of each amount is its bucket's upper bound, or `SUM`."""
    series: dict[Labels, dict[str, float]] = {key: {} for key in known}
    for key, amount in amounts:
        parts = series.setdefault(key[:-1], {})
        parts[key[-1]] = parts.get(key[-1], 0.0) + amount
    family = HistogramMetricFamily(_PREFIX + name, help_text, labels=labels)
    for key, parts in sorted(series.items()):
        total = parts.pop(SUM, 0.0)
        counts = [(float(bound), count) for bound, count in parts.items()]
        below = [(floatToGoString(le), sum(n for bound, n in counts if bound <= le)) for le in buckets]
        family.add_metric(key, below, total)
    return family
