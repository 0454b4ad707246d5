"""Compares a window of answers, and the latest few of them, with a reference.

A feature has drifted when its move is both statistically significant, allowing for the sampling of speakers,
and large enough to matter.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from speakscore.models.bundle import Bundle, BundleError, shipped_bundles
from speakscore.monitor import faults
from speakscore.monitor.rank_shift import Criterion, Part, parts_of, rank_drift
from speakscore.monitoring.findings import DriftReport, FeatureDrift
from speakscore.monitoring.reference import (
    ADJUSTED_SPEED,
    MIN_ANSWERS,
    MIN_SPEAKERS,
    SCORE_PREFIX,
    Observation,
    Reference,
    Sample,
    Statistic,
    scored,
    shortage,
    speaker_codes,
)

MAX_ANSWERS_PER_SPEAKER = 20  # so that one busy speaker, such as a test account, cannot fill a window
LATEST_ANSWERS = 30
_FEWEST_TESTED = 20
# Audio that plays at the wrong speed shows in this feature alone, so it gets about half of each rate.
_WEIGHTS = {ADJUSTED_SPEED: 30}


@dataclass(frozen=True)
class _Tests:
    """How a window is tested. The features share each false alarm rate, and all the rates add up to 2%."""

    ranks: dict[Statistic, Criterion]
    faults: Criterion
    min_answers: int  # with a feature, for its ranks to be tested
    min_speakers: int
    by_item: bool  # the latest answers are often all to one item


_WHOLE = _Tests(
    {"level": Criterion(0.004, 0.35), "spread": Criterion(0.001, 0.5)},
    Criterion(0.007, 0.1),
    MIN_ANSWERS,
    MIN_SPEAKERS,
    by_item=False,
)
_LATEST = _Tests({"level": Criterion(0.005, 0.5)}, Criterion(0.003, 0.4), _FEWEST_TESTED, 2, by_item=True)


def bundled_reference(bundle: Bundle) -> Reference:
    try:
        reference = Reference.model_validate(bundle.document("reference"))
    except (BundleError, ValueError):  # earlier releases stored bundles without one
        return Reference(strata={})
    if bundle.manifest.name in shipped_bundles():  # whose references are of read speech
        reference.open_strata = reference.open_strata or {}
    return reference


def compare(
    reference: Reference,
    observations: Sequence[Observation],
    only: Collection[str] | None = None,
    chance_share: float = 1.0,
    *,
    newest_first: bool = False,
) -> DriftReport:
    """Test refusals and each feature for drift, or only the features in `only`.

    Windows that are tested side by side each take a `chance_share` of the false alarm rate.
    Answers that are in order of time have their latest tested apart too.
    """
    observations = _capped(observations)
    whole = _test(reference, observations, _WHOLE, only, chance_share)
    features = {feature.name: feature for feature in whole}
    if newest_first:
        latest, earlier = observations[:LATEST_ANSWERS], observations[LATEST_ANSWERS:]
        for feature in _test(
            _with_open_answers(reference, earlier, latest), latest, _LATEST, only, chance_share
        ):
            if feature.drifted and not (feature.name in features and features[feature.name].drifted):
                features[feature.name] = feature.model_copy(update={"window": "latest"})
    tested = sorted(features.values(), key=lambda feature: -abs(feature.effect_size) / feature.threshold)
    answers = scored(observations)
    counts = {"answers": len(answers), "refused": len(observations) - len(answers)}
    counts["speakers"] = len(set(speaker_codes(answers)))
    drifted = any(feature.drifted for feature in tested)
    if not drifted and (reason := _why_untested(reference, answers, tested)):
        return DriftReport.model_validate({"status": "insufficient_data", "detail": reason, **counts})
    return DriftReport(
        status="drift" if drifted else "ok",
        detail=_detail(reference, observations, tested),
        **counts,
        score_shift={
            feature.name.removeprefix(SCORE_PREFIX): round(feature.live_mean - feature.reference_mean, 2)
            for feature in whole
            if feature.name.startswith(SCORE_PREFIX)
        },
        features=tested,
    )


def _capped(observations: Sequence[Observation]) -> list[Observation]:
    seen: Counter[str | None] = Counter()
    kept = []
    for answer in observations:
        seen[answer.speaker] += 1
        if not answer.speaker or seen[answer.speaker] <= MAX_ANSWERS_PER_SPEAKER:
            kept.append(answer)
    return kept


def _with_open_answers(
    reference: Reference, earlier: Sequence[Observation], latest: Sequence[Observation]
) -> Reference:
    """Where the reference has no open answers, let other speakers' earlier ones stand in for them."""
    if reference.open_strata != {} or not any(answer.is_open for answer in latest):
        return reference
    speakers = {answer.speaker for answer in latest} - {None}
    others = [answer for answer in earlier if answer.is_open and answer.speaker not in speakers]
    if shortage(others):
        return reference
    strata = Reference.of(others).open_strata or {}
    for stratum in strata.values():  # the other measures follow the prompt, which may not have been sent
        watched = (name for name in stratum.features if name.startswith((SCORE_PREFIX, ADJUSTED_SPEED)))
        stratum.features = {name: stratum.features[name] for name in watched}
    return reference.model_copy(update={"open_strata": strata})


def _test(
    reference: Reference,
    observations: Sequence[Observation],
    tests: _Tests,
    only: Collection[str] | None,
    chance_share: float,
) -> list[FeatureDrift]:
    if len(observations) < _FEWEST_TESTED or not reference.every_stratum:
        return []
    sample = Sample.of(scored(observations))
    names = [name for name in sample.columns if not only or name in only]

    # A recording is good or poor whatever is said in it.
    any_kind = list(Reference(strata=reference.strata or reference.open_strata or {}).matching(sample))
    criterion = tests.faults.share(chance_share / (len(faults.HARMS) + 1))
    tested = [faults.refusal_drift(observations, reference, criterion)]
    for name in names:
        if name in faults.HARMS and (parts := parts_of(sample, name, any_kind)):
            tested.append(faults.recording_drift(name, parts, reference, criterion))

    same_kind = list(reference.matching(sample))
    ranked = {name: parts_of(sample, name, same_kind) for name in names if name not in faults.HARMS}
    ranked = {name: parts for name, parts in ranked.items() if _is_enough(parts, tests)}
    weights = {name: _WEIGHTS.get(name, 1) for name in ranked}
    for name, parts in ranked.items():
        share = chance_share * weights[name] / sum(weights.values())
        criteria = {statistic: rule.share(share) for statistic, rule in tests.ranks.items()}
        tested.append(rank_drift(name, parts, criteria, tests.by_item))
    return tested


def _is_enough(parts: list[Part], tests: _Tests) -> bool:
    speakers = [speaker for part in parts for speaker in part.speakers.tolist()]
    return len(speakers) >= tests.min_answers and len(set(speakers)) >= tests.min_speakers


def _why_untested(
    reference: Reference, answers: Sequence[Observation], tested: list[FeatureDrift]
) -> str | None:
    if not any(stratum.features for stratum in reference.every_stratum):
        return "The model has no usable reference. Pin a period of live traffic as its baseline."
    if reason := shortage(answers):
        return reason
    if all(feature.name == faults.REFUSED_SHARE for feature in tested):
        return "Too few of these answers have a measure or score that the reference has."
    return None


def _detail(reference: Reference, observations: Sequence[Observation], tested: list[FeatureDrift]) -> str:
    sentences = []
    for window, opening in (("whole", "Moved"), ("latest", f"Moved in the latest {LATEST_ANSWERS} answers")):
        moved = [feature for feature in tested if feature.drifted and feature.window == window]
        if moved:
            sentences.append(f"{opening}: {', '.join(f'{f.label} ({f.direction})' for f in moved)}.")
        if any(feature.name == faults.REFUSED_SHARE for feature in moved):
            recent = observations[: LATEST_ANSWERS if window == "latest" else None]
            [(code, _)] = Counter(answer.refusal for answer in recent if answer.refusal).most_common(1)
            sentences.append(f"The commonest reason is {code}.")
    sentences = sentences or [f"None of {len(tested)} features has moved."]
    kinds = Counter(answer.is_open for answer in scored(observations))
    for kind, strata, count in (
        ("open", reference.open_strata, kinds[True]),
        ("read", reference.strata, kinds[False]),
    ):
        if strata == {} and count:
            sentences.append(
                f"The reference has no {kind} answers, so {count} are compared with it on their recordings "
                "only. Pin a baseline to watch the rest."
            )
    return " ".join(sentences)
