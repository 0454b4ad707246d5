"""What the monitor finds, as it is stored and as the API gives it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from speakscore.models.measures import MEASURES, Measure

RECORDING_MEASURES = {
    "snr_db": Measure("signal-to-noise ratio", "dB", 0),
    "bandwidth_hz": Measure("bandwidth of the recording", "Hz", 0),
    "speech_level_db": Measure("level of the speech", "dBFS", 0),
    "clipped_share": Measure("clipping", "share", 0),
}
RESULT_MEASURES = MEASURES | RECORDING_MEASURES

DriftStatus = Literal["ok", "drift", "insufficient_data"]
AgreementStatus = Literal["ok", "doubtful", "failing", "insufficient_data"]


class Histogram(BaseModel):
    """Shares of the answers in equal bins from `low` to `high`. The end bins take what lies beyond."""

    low: float
    high: float
    reference: list[float]
    live: list[float]


class FeatureDrift(BaseModel):
    name: str = Field(description="A measure, `score:` and a trait, or `refused_share`.")
    label: str
    unit: str
    drifted: bool
    direction: Literal["higher", "lower", "wider", "narrower"]
    effect_size: float = Field(
        description="How far the answers' ranks moved, in standard deviations. "
        "With a `limit`, the share of speakers' answers that lie past it, less the reference's share."
    )
    threshold: float = Field(description="The effect size that counts as drift, with this many speakers.")
    limit: float | None = Field(
        default=None, description="Of a recording measure: where harm begins. 0 for `refused_share`."
    )
    window: Literal["whole", "latest"] = Field(
        default="whole", description="`latest` where only the latest answers have drifted, and are described."
    )
    reference_mean: float
    live_mean: float
    score_effect: dict[str, float] = Field(
        description="Points of each trait that went with such a move in the reference."
    )
    histogram: Histogram | None = None


class DriftReport(BaseModel):
    status: DriftStatus
    detail: str
    answers: int = Field(default=0, description="Scored ones.")
    refused: int = Field(default=0, description="Unscorable answers in the same window.")
    speakers: int = Field(default=0, description="With one for every 20 answers that name none.")
    score_shift: dict[str, float] = Field(
        default={}, description="Live mean less reference mean, for each trait."
    )
    features: list[FeatureDrift] = Field(
        default=[], description="Those nearest to drift, or furthest in it, first."
    )


class Period(BaseModel):
    start: datetime
    end: datetime


class ItemDrift(DriftReport):
    item_id: str


class ModelDrift(DriftReport):
    model: str
    version: str
    baseline: Period | None = Field(
        default=None, description="The pinned period; null for the bundle's reference."
    )
    items: list[ItemDrift] = []


class DriftFindings(DriftReport):
    """The top level repeats the model that most needs attention."""

    checked_at: datetime | None = None
    models: list[ModelDrift] = []


class Figure(BaseModel):
    value: float | None
    low: float | None = Field(default=None, description="With `high`, a 95% interval over speakers.")
    high: float | None = None
    passed: bool | None = Field(default=None, description="Against the usual threshold, where there is one.")


class GroupAgreement(BaseModel):
    group: str
    status: AgreementStatus
    answers: int
    smd: Figure


class Cell(BaseModel):
    machine: float
    human: float
    answers: int


class TraitAgreement(BaseModel):
    model: str | None = Field(description="Null for a trait that only people rate.")
    version: str | None
    role: Literal["live", "shadow", "other"]
    trait: str
    scale: tuple[float, float] | None
    status: AgreementStatus
    answers: int
    multiply_rated: int
    flagged_left_out: int = Field(description="Rated because they were flagged, and so not counted.")
    statistics: dict[str, Figure]
    statistics_with_flagged: dict[str, Figure]
    groups: list[GroupAgreement]
    cells: list[Cell] = Field(description="How many answers got each pair of rounded scores.")


class AgreementFindings(BaseModel):
    checked_at: datetime | None = None
    traits: list[TraitAgreement] = []
