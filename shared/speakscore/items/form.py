"""A form says how a test is put together: adaptively from a pool, or from a fixed list."""

from collections import Counter
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, field_validator, model_validator

from speakscore.items.item import Id, Phrase
from speakscore.result import Kind

MAX_LENGTH = 100
DEFAULT_MAX_EXPOSURE = 0.25
Weight = Annotated[FiniteFloat, Field(gt=0, le=1000)]


def _check_distinct(item_ids: list[str]) -> None:
    if repeated := [item_id for item_id, count in Counter(item_ids).items() if count > 1]:
        raise ValueError(f"the item {repeated[0]!r} is listed twice")


class Cuts(BaseModel):
    """Cut scores, on the scale of the total or of the ability."""

    model_config = ConfigDict(extra="forbid")
    cut_scale: ClassVar[tuple[float, float]] = (0, 100)

    pass_mark: FiniteFloat | None = Field(None, description="The lowest result that passes.")
    bands: dict[Phrase, FiniteFloat] = Field({}, max_length=30, description="Each band's lowest result.")
    review_borderline: bool = Field(
        True, description="Whether a result goes to review if its interval crosses a cut score."
    )

    @property
    def cut_scores(self) -> list[float]:
        return [*self.bands.values(), *([] if self.pass_mark is None else [self.pass_mark])]

    @model_validator(mode="after")
    def _on_scale(self) -> Self:
        low, high = self.cut_scale
        if off := [cut for cut in self.cut_scores if not low <= cut <= high]:
            raise ValueError(f"the cut score {off[0]:g} is off the result's scale of {low} to {high}")
        if low == 0 and self.cut_scores and 0 < max(self.cut_scores) < 1:
            raise ValueError(
                f"a total runs from 0 to 100, so write {100 * max(self.cut_scores):g} for that share"
            )
        if len(set(self.bands.values())) < len(self.bands):
            raise ValueError("two bands begin at the same score")
        return self


class _Form(Cuts):
    title: Phrase = "Speaking test"
    language: Phrase = "en"
    retries: int = Field(
        2, ge=1, le=10, description="How often an item is offered again after a technical fault."
    )
    show_report: bool = Field(True, description="Whether the candidate sees the outcome.")


class AdaptiveForm(_Form):
    cut_scale = (-6, 6)

    mode: Literal["adaptive"]
    items: list[Id] | None = Field(
        None, max_length=10_000, description="The pool. Without it, every item in the language."
    )
    min_items: int = Field(5, ge=1, le=MAX_LENGTH, description="Before precision may end the test.")
    max_items: int = Field(
        10, ge=1, le=MAX_LENGTH, description="Without it, 10 or the size of the pool, whichever is less."
    )
    standard_error: FiniteFloat | None = Field(0.3, gt=0, le=1, description="The precision that ends it.")
    max_exposure: FiniteFloat | None = Field(
        None,
        gt=0,
        le=1,
        description="The share of candidates that may see an item. "
        f"Without it, {DEFAULT_MAX_EXPOSURE} or the least that the pool allows, whichever is more.",
    )
    balance: dict[Kind, Weight] | None = Field(
        None, min_length=1, description="The kinds to use, and their proportions. Without it, all equally."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if "min_items" not in self.model_fields_set:
            self.min_items = min(self.min_items, self.max_items)
            self.model_fields_set.remove("min_items")
        if self.min_items > self.max_items:
            raise ValueError(f"min_items ({self.min_items}) is above max_items ({self.max_items})")
        _check_distinct(self.items or [])
        return self

    def fitted_to(self, pool_size: int) -> Self:
        """Return the form with its default length shortened to the pool. A length that was given stays."""
        if "max_items" in self.model_fields_set or not 0 < pool_size < self.max_items:
            return self
        given = self.model_dump(exclude_unset=True)
        return self.model_validate(given | {"max_items": max(pool_size, given.get("min_items", 1))})

    def exposure_limit(self, pool_size: int) -> float:
        return self.max_exposure or max(DEFAULT_MAX_EXPOSURE, self.max_items / pool_size)


class Place(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: Id
    weight: Weight = 1.0


class FixedForm(_Form):
    mode: Literal["fixed"]
    items: list[Place] = Field(
        min_length=1, max_length=MAX_LENGTH, description="In order; an id alone weighs 1."
    )
    min_scored_share: FiniteFloat = Field(
        0.8, gt=0, le=1, description="Of the weight. With less left after technical faults there is no total."
    )

    @field_validator("items", mode="before", json_schema_input_type=list[Place | Id])
    @classmethod
    def _ids_alone(cls, items: Any) -> Any:
        if not isinstance(items, list):
            return items
        return [{"id": entry} if isinstance(entry, str) else entry for entry in items]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _check_distinct([entry.id for entry in self.items])
        return self

    @property
    def max_items(self) -> int:
        return len(self.items)

    def gives_total(self, scored_share: float) -> bool:
        return scored_share >= self.min_scored_share - 1e-9


Form = AdaptiveForm | FixedForm
AnyForm = Annotated[Form, Field(discriminator="mode")]
