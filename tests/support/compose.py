"""docker-compose.yml, read so that its commands can be run without Docker."""

import re
import subprocess
from pathlib import Path
from typing import Any

import yaml

from tests.support.paths import ROOT

COMPOSE_FILE = ROOT / "docker-compose.yml"


def new_env(folder: Path) -> dict[str, str]:
    """Writes `.env` in the folder, as an operator would."""
    subprocess.run([ROOT / "deploy" / "new-env.sh"], cwd=folder, check=True, capture_output=True)
    return dict(line.split("=", 1) for line in (folder / ".env").read_text().splitlines())


def services(variables: dict[str, str]) -> dict[str, dict[str, Any]]:
    def value(found: re.Match[str]) -> str:
        name, kind, default = found.groups()
        return variables[name] if kind == "?" else variables.get(name, default)

    return yaml.safe_load(re.sub(r"\$\{(\w+):([-?])([^}]*)\}", value, COMPOSE_FILE.read_text()))["services"]
