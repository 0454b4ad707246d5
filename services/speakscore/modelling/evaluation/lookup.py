"""The model that `evaluate` is asked for."""

from pathlib import Path

from speakscore.errors import SpeakscoreError
from speakscore.models.bundle import Bundle, find_bundle, open_bundle, shipped_bundles
from speakscore.runtime.store import has_database, opened_store


def _stored_model(model: str | None, language: str, tenant: str) -> Bundle | None:
    from speakscore.models import queries as bundles

    with opened_store(tenant) as store:
        with store.read() as conn:
            stored = bundles.find(conn, tenant, model) if model else bundles.resolve(conn, tenant, language)
        return bundles.load(store, stored.id) if stored else None


def model_to_evaluate(model: str | None, language: str, stored: bool, tenant: str) -> Bundle:
    """Find the model to evaluate: a folder, else a stored model. A table defaults to the shipped one."""
    shipped = model is None or model in shipped_bundles()
    if model and not shipped and Path(model).is_dir():
        return open_bundle(Path(model))
    from_service = stored or (not shipped and has_database())
    bundle = _stored_model(model, language, tenant) if from_service else find_bundle(model, language)
    if bundle is None:
        raise SpeakscoreError(f"There is no model for the language {language!r}. Give one with --model.")
    return bundle
