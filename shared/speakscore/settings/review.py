"""Settings of the review queue. The audit's share is among the monitor's."""

from functools import cache

from pydantic import Field

from speakscore.settings import SettingsGroup, load_settings


class ReviewSettings(SettingsGroup):
    claim_s: float = Field(300, gt=0, le=86_400)
    double_rating_rate: float = Field(0, ge=0, le=1)
    third_rating_gap: float = Field(0.25, ge=0, le=1)  # a share of the trait's scale


@cache
def review_settings() -> ReviewSettings:
    return load_settings(ReviewSettings)
