"""The models that a service knows. They are kept in the database, so they reach every worker.

Shipped bundles are copied there too: an answer in flight, or a promotion, then outlasts an upgrade.
"""

import hashlib
import re
import tempfile
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

from safetensors import SafetensorError
from sqlalchemy import Connection, Row, Select, bindparam, select

from speakscore.db.blobs import sync
from speakscore.db.engine import upsert
from speakscore.db.storage import Storage
from speakscore.errors import Conflict, UnknownModel
from speakscore.languages import get_language
from speakscore.models.archives import archive, extract
from speakscore.models.bundle import Bundle, BundleCheck, BundleError, Manifest, open_bundle, shipped_bundles
from speakscore.models.recipe import recipe_for
from speakscore.models.tables import bundles, deployments
from speakscore.records import Recipe
from speakscore.result import ModelName
from speakscore.tenants.queries import DEFAULT_TENANT

Role = Literal["live", "shadow"]
_LABEL = re.compile(r"\w[\w.+-]{0,63}")


@dataclass(frozen=True)
class StoredBundle:
    id: int
    shipped: bool
    created_at: datetime
    manifest: Manifest

    @property
    def reference(self) -> str:
        return f"{self.manifest.name}@{self.manifest.version}"

    @property
    def model_name(self) -> ModelName:
        return self._unloaded.model_name

    @property
    def _unloaded(self) -> Bundle:
        return Bundle(Path(), self.manifest)

    def recipe(self) -> Recipe:
        """Return the model's recipe, or raise if the recogniser that it needs is not configured."""
        return recipe_for(self._unloaded, self.manifest.language)


# Every upload runs some of these, and building a query takes longer than running it.
_STORED = select(bundles.c.id, bundles.c.shipped, bundles.c.created_at, bundles.c.digest)
_HAS_NAME, _HAS_VERSION = bundles.c.name == bindparam("name"), bundles.c.version == bindparam("version")
_BY_ID = _STORED.where(bundles.c.id == bindparam("id"))
_SHIPPED = _STORED.where(bundles.c.shipped, _HAS_NAME, _HAS_VERSION)
_USABLE = _STORED.where((bundles.c.tenant == bindparam("tenant")) | bundles.c.shipped).order_by(
    bundles.c.id.desc()
)
_BY_NAME = _USABLE.where(_HAS_NAME).limit(1)
_BY_VERSION = _BY_NAME.where(_HAS_VERSION)
_DEPLOYED = (
    _STORED.join(deployments)
    .where(deployments.c.tenant == bindparam("tenant"), deployments.c.role == bindparam("role"))
    .where(deployments.c.withdrawn_at.is_(None))
    .order_by(deployments.c.id.desc())
    .limit(1)
)
_DEPLOYED_BY_NAME = _DEPLOYED.where(_HAS_NAME)
_DEPLOYED_BY_LANGUAGE = _DEPLOYED.where(deployments.c.language == bindparam("language"))

_manifests_by_digest: dict[str, Manifest] = {}


def _stored(conn: Connection, row: Row[*tuple[Any, ...]]) -> StoredBundle:
    if row.digest not in _manifests_by_digest:
        stored = conn.scalar(select(bundles.c.manifest).where(bundles.c.id == row.id))
        _manifests_by_digest[row.digest] = Manifest.model_validate(stored)
    return StoredBundle(row.id, row.shipped, row.created_at, _manifests_by_digest[row.digest])


def _first(conn: Connection, query: Select[Any], **parameters: str) -> StoredBundle | None:
    row = conn.execute(query, parameters).first()
    return _stored(conn, row) if row else None


@cache
def this_release() -> dict[str, Bundle]:
    return shipped_bundles()


def _insert(conn: Connection, tenant: str, bundle: Bundle, *, shipped: bool) -> None:
    data, manifest = archive(bundle.folder), bundle.manifest
    row = {"name": manifest.name, "version": manifest.version, "language": manifest.language}
    row |= {"digest": hashlib.sha256(data).hexdigest(), "tenant": tenant}
    conn.execute(
        upsert(conn, bundles)
        .values(**row, shipped=shipped, manifest=manifest.model_dump(mode="json"), archive=data)
        .on_conflict_do_nothing()
    )


def register_shipped(conn: Connection) -> None:
    known = set(conn.execute(select(bundles.c.name, bundles.c.version).where(bundles.c.shipped)).all())
    for bundle in this_release().values():
        if (bundle.manifest.name, bundle.manifest.version) not in known:
            _insert(conn, DEFAULT_TENANT, bundle, shipped=True)


def _checked(folder: Path) -> Bundle:
    bundle = open_bundle(folder)
    for label in (bundle.manifest.name, bundle.manifest.version):
        if not _LABEL.fullmatch(label):
            raise BundleError(f"A name or version is up to 64 letters, digits and `._+-`, unlike {label!r}.")
    recipe_for(bundle, get_language(bundle.manifest.language).code)
    try:
        _ = bundle.arrays
    except (OSError, SafetensorError) as error:
        raise BundleError(f"The bundle's arrays.safetensors cannot be read: {error}") from error
    return bundle


def add(store: Storage, tenant: str, data: bytes, check: BundleCheck) -> StoredBundle:
    """Store a zipped bundle that passes the check. Adding the same one again changes nothing."""
    with tempfile.TemporaryDirectory() as folder:
        extract(data, Path(folder))
        bundle = _checked(Path(folder))
        manifest = bundle.manifest
        if manifest.name in this_release():
            raise Conflict(f"{manifest.name!r} is the name of a shipped model. Train yours under another.")
        check(bundle)
        with store.write() as conn:
            _insert(conn, tenant, bundle, shipped=False)
            stored = find(conn, tenant, f"{manifest.name}@{manifest.version}")
    if stored.manifest.model_dump_json() != manifest.model_dump_json():
        raise Conflict(f"{stored.reference} is stored already, with another manifest.")
    return stored


def by_id(conn: Connection, bundle_id: int) -> StoredBundle:
    return _stored(conn, conn.execute(_BY_ID, {"id": bundle_id}).one())


def listing(conn: Connection, tenant: str) -> list[StoredBundle]:
    return [_stored(conn, row) for row in conn.execute(_USABLE, {"tenant": tenant}).all()]


def _shipped_now(conn: Connection, name: str) -> StoredBundle | None:
    if name not in this_release():
        return None
    return _first(conn, _SHIPPED, name=name, version=this_release()[name].manifest.version)


def find(conn: Connection, tenant: str, model: str, *, newest: bool = False) -> StoredBundle:
    """Find a model by `name@version`, or by name: the version promoted last, or else the newest.

    So adding a version does not change the scores of clients that ask for a promoted name.
    """
    name, _, version = model.partition("@")
    if version:
        matched = _first(conn, _BY_VERSION, tenant=tenant, name=name, version=version)
    else:
        promoted = None if newest else _first(conn, _DEPLOYED_BY_NAME, tenant=tenant, role="live", name=name)
        matched = promoted or _shipped_now(conn, name) or _first(conn, _BY_NAME, tenant=tenant, name=name)
    if matched is None:
        known = sorted({bundle.manifest.name for bundle in listing(conn, tenant)})
        raise UnknownModel(f"There is no model {model!r}. The models are: {', '.join(known) or 'none'}.")
    return matched


def resolve(conn: Connection, tenant: str, language: str, model: str | None = None) -> StoredBundle | None:
    """The model that scores an answer: the one asked for, the tenant's live one, or the shipped one."""
    if model is None:
        promoted = _first(conn, _DEPLOYED_BY_LANGUAGE, tenant=tenant, role="live", language=language)
        return promoted or _shipped_now(conn, language)
    bundle = find(conn, tenant, model)
    if bundle.manifest.language != language:
        raise UnknownModel(f"The model {model!r} scores {bundle.manifest.language!r}, not {language!r}.")
    return bundle


def shadow(conn: Connection, tenant: str, language: str) -> StoredBundle | None:
    return _first(conn, _DEPLOYED_BY_LANGUAGE, tenant=tenant, role="shadow", language=language)


@lru_cache(maxsize=16)
def load(store: Storage, bundle_id: int) -> Bundle:
    """Load a stored bundle. It is unpacked once per machine, under its digest, since tenants choose names."""
    of_bundle = bundles.c.id == bundle_id
    with store.read() as conn:
        digest = conn.execute(select(bundles.c.digest).where(of_bundle)).scalar_one()
        folder = store.settings.data_dir / "bundles" / digest
        if not folder.exists():
            folder.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                (partial := Path(scratch) / digest).mkdir()
                extract(conn.execute(select(bundles.c.archive).where(of_bundle)).scalar_one(), partial)
                for path in partial.iterdir():
                    sync(path)  # or a power cut could leave empty files under the final name
                try:
                    partial.rename(folder)
                except OSError:
                    if not folder.exists():  # or else another process was quicker
                        raise
    return open_bundle(folder)
