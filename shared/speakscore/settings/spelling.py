"""Catches a misspelt setting, which would otherwise silently leave its default in force."""

import os
from difflib import get_close_matches

from speakscore.errors import SpeakscoreError
from speakscore.settings import PREFIX, Settings
from speakscore.settings.callbacks import CallbackSettings
from speakscore.settings.links import LinkSettings
from speakscore.settings.monitor import MonitorSettings
from speakscore.settings.review import ReviewSettings
from speakscore.settings.speech import SpeechSettings

GROUPS = (Settings, SpeechSettings, CallbackSettings, MonitorSettings, ReviewSettings, LinkSettings)
KNOWN = [name.upper() for group in GROUPS for name in group.model_fields]


def refuse_misspelt() -> None:
    """Refuse near misses only, since Kubernetes sets variables such as SPEAKSCORE_API_PORT."""
    for name in (name.upper().removeprefix(PREFIX) for name in os.environ if name.upper().startswith(PREFIX)):
        if name not in KNOWN and (near := get_close_matches(name, KNOWN, 1, 0.87)):
            raise SpeakscoreError(f"{PREFIX}{name} is not a setting. Is it {PREFIX}{near[0]}?")
