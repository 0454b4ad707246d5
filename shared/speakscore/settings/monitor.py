"""Settings of the monitor, which the API's review queue shares."""

from functools import cache

from pydantic import Field

from speakscore.settings import SettingsGroup, load_settings


class MonitorSettings(SettingsGroup):
    monitor_interval_s: float = Field(10, gt=0, le=300)
    drift_window: int = Field(500, ge=50, le=20_000)
    drift_days: float = Field(7, gt=0, le=3650)
    agreement_window: int = Field(2000, ge=30, le=20_000)
    agreement_days: float = Field(90, gt=0, le=3650)
    audit_rate: float = Field(0.02, ge=0, le=1)


@cache
def monitor_settings() -> MonitorSettings:
    return load_settings(MonitorSettings)
