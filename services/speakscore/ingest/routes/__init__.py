"""Each module holds a FastAPI `router`. Paths under `/v1/` need an API key; the others are open.

A new route is closed to keys with a role until `ingest.access` names it.
"""

import pkgutil
from importlib import import_module

from fastapi import APIRouter


def routers() -> list[APIRouter]:
    return [import_module(f"{__name__}.{module.name}").router for module in pkgutil.iter_modules(__path__)]
