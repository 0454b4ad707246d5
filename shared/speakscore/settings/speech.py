"""Settings of the speech models."""

import os
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_cache_path
from pydantic import Field, PositiveInt, field_validator
from pydantic_settings import NoDecode

from speakscore.records import DEFAULT_RECOGNISER
from speakscore.settings import SettingsGroup


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class SpeechSettings(SettingsGroup):
    # The first serves answers whose bundle allows any recogniser, and answers without a bundle.
    recognisers: Annotated[list[str], NoDecode] = Field(default=[DEFAULT_RECOGNISER])
    threads: PositiveInt = Field(default_factory=lambda: min(core_count(), 8))
    device: Literal["cpu", "cuda"] = "cpu"
    model_dir: Path = user_cache_path("speakscore")

    @field_validator("recognisers", mode="before")
    @classmethod
    def _split(cls, value: str | list[str]) -> list[str]:
        names = value.split(",") if isinstance(value, str) else value
        return [name.strip() for name in names if name.strip()] or [DEFAULT_RECOGNISER]
