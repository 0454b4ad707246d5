"""Model bundles: folders of JSON and arrays that run no code on loading."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from safetensors.numpy import load_file, save

from speakscore.errors import SpeakscoreError
from speakscore.records import FEATURE_VERSIONS, Recipe
from speakscore.result import ModelName

FORMAT_VERSION = 2
SHIPPED = Path(__file__).parent / "shipped"
# The construct of a model of set rules, so that each of its results says what it is.
UNCALIBRATED = "uncalibrated speaking"


class BundleError(SpeakscoreError):
    pass


class Manifest(BaseModel):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    format_version: int = FORMAT_VERSION
    name: str
    version: str = ""  # set by `write_bundle`, from the content
    language: str
    rates: str = Field(alias="construct")
    recipe: Recipe
    any_recogniser: bool = False  # the recipe's recogniser is only the one that it was trained with
    traits: dict[str, tuple[float, float]]
    scorers: tuple[str, ...]  # in the order in which they run
    parameters: dict[str, dict[str, Any]] = {}  # by scorer, beside the arrays

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, fields: Any) -> Any:
        """Format 1 names one scorer, and has the feature version outside the recipe."""
        if (
            not isinstance(fields, dict)
            or "scorer" not in fields
            or not isinstance(fields.get("recipe"), dict)
        ):
            return fields
        scorer = "feature_based" if fields["scorer"] == "table" else str(fields["scorer"])
        return fields | {
            "recipe": fields["recipe"] | {"feature_version": fields.get("feature_version", 1)},
            "scorers": [scorer],
            "parameters": {scorer: fields.get("parameters", {})},
        }


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @property
    def model_name(self) -> ModelName:
        manifest = self.manifest
        return ModelName(name=manifest.name, version=manifest.version, construct=manifest.rates)

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        return load_file(self.folder / "arrays.safetensors")

    def document(self, name: str) -> Any:
        """One of the bundle's JSON files, such as `reference` (for drift) or `evaluation`."""
        try:
            return json.loads((self.folder / f"{name}.json").read_text("utf-8"))
        except (OSError, ValueError) as error:
            raise BundleError(f"The bundle's {name}.json is missing or is not JSON.") from error


BundleCheck = Callable[[Bundle], None]  # raises where the bundle cannot be used


def open_bundle(folder: Path) -> Bundle:
    try:
        manifest = Manifest.model_validate_json((folder / "manifest.json").read_bytes())
    except (FileNotFoundError, NotADirectoryError) as error:
        raise BundleError(
            f"{folder} is not a model bundle: that is a folder with a manifest.json."
        ) from error
    except (OSError, ValidationError) as error:
        raise BundleError(f"{folder} is not a model bundle: {error}") from error
    if manifest.format_version > FORMAT_VERSION or manifest.recipe.feature_version not in FEATURE_VERSIONS:
        raise BundleError(f"The bundle {manifest.name!r} was made by a later speakscore. Upgrade to use it.")
    return Bundle(folder, manifest)


def shipped_bundles() -> dict[str, Bundle]:
    return {path.parent.name: open_bundle(path.parent) for path in sorted(SHIPPED.glob("*/manifest.json"))}


def write_bundle(
    folder: Path, manifest: Manifest, arrays: dict[str, np.ndarray], documents: dict[str, Any], card: str
) -> Bundle:
    """Write a bundle. Its version is a digest of all that decides a score, so equal models share it."""
    weights = save({name: np.ascontiguousarray(array) for name, array in arrays.items()})
    digest = hashlib.sha256(weights + manifest.model_dump_json(exclude={"version"}).encode())
    manifest = manifest.model_copy(update={"version": digest.hexdigest()[:12]})
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "arrays.safetensors").write_bytes(weights)
    for name, document in documents.items():
        (folder / f"{name}.json").write_text(json.dumps(document) + "\n", "utf-8")
    (folder / "card.md").write_text(card, "utf-8")
    (folder / "manifest.json").write_text(manifest.model_dump_json(indent=1) + "\n", "utf-8")
    return Bundle(folder, manifest)


def find_bundle(model: str | None, language: str) -> Bundle | None:
    """Open a shipped model by name, or a bundle's folder. The default is the language's shipped model."""
    shipped = shipped_bundles()
    if model is None:
        return shipped.get(language)
    if model not in shipped and not Path(model).is_dir():
        raise BundleError(
            f"{model!r} is neither a bundle's folder nor a shipped model ({', '.join(shipped)})."
        )
    bundle = shipped.get(model) or open_bundle(Path(model))
    if bundle.manifest.language != language:
        raise BundleError(f"The model {model!r} scores {bundle.manifest.language!r}, not {language!r}.")
    return bundle
