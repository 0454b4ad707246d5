"""The fields that describe an answer, whether it is uploaded or streamed."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from speakscore.errors import Refusal
from speakscore.ingest.fields import Keyword, Name, Text
from speakscore.languages import language_code
from speakscore.models import queries as bundles
from speakscore.records import MAX_ANSWER_S, Task
from speakscore.responses.store import Store
from speakscore.responses.submission import Submission
from speakscore.tabular.lists import listed


def _split(value: Any) -> Any:
    parts = [value] if isinstance(value, str) else value
    return (
        list(listed(parts)) if isinstance(parts, list) and all(isinstance(p, str) for p in parts) else parts
    )


class AnswerFields(BaseModel):
    # A misspelt `text` would be scored without its text, and nobody would know.
    model_config = ConfigDict(extra="forbid")

    text: Text | None = Field(None, description="What was to be read aloud.")
    language: Name | None = Field(None, description="`en`, or that of `model`, if left out.")
    prompt: Text | None = Field(None, description="The question that was asked.")
    keywords: Annotated[list[Keyword], BeforeValidator(_split)] = Field([], max_length=200)
    topic: Text | None = Field(
        None, description="What the answer should be about, if the prompt does not say."
    )
    samples: list[Text] = Field([], max_length=20, description="Good answers. Repeat the field for each.")
    answer_s: float | None = Field(
        None, ge=1, le=MAX_ANSWER_S, description="The seconds allowed; the recording's length if left out."
    )
    item_id: Name | None = None
    speaker: Name | None = Field(None, description="The candidate. Drift tests are sharper with it.")
    group: Name | None = Field(None, description="For fairness figures, such as a first language.")
    model: Name | None = Field(None, description="`name` or `name@version`; the live model if left out.")
    priority: Literal["live", "bulk"] = "live"
    callback_url: Text | None = None
    metadata: dict[str, Any] | None = Field(None, description="An object, echoed in the result.")

    def submission(self, store: Store, tenant: str, audio: bytes, idempotency_key: str | None) -> Submission:
        language = self.language and language_code(self.language)
        if language is None and self.model:
            with store.read() as conn:
                language = bundles.find(conn, tenant, self.model).manifest.language
        text = self.text if self.text and not self.text.isspace() else None
        if text and not any(map(str.isalnum, text)):
            raise Refusal("text has no word that can be read. Leave it out for an open answer.")
        return Submission(
            tenant=tenant,
            audio=audio,
            task=Task(
                language or Task.language,
                text,
                self.prompt or None,
                tuple(filter(None, self.keywords)),
                tuple(sample for sample in self.samples if sample.strip()),
                topic=(self.topic or "").strip() or None,
                answer_s=self.answer_s,
            ),
            item_id=self.item_id,
            speaker=self.speaker,
            group=self.group,
            model=self.model,
            priority=self.priority,
            callback_url=self.callback_url or None,
            metadata=self.metadata or {},
            idempotency_key=idempotency_key,
        )
