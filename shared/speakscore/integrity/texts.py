"""The texts that a tenant lists, such as published model answers, for open answers to be compared with."""

import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import Connection, bindparam, delete, func, insert, select

from speakscore.db.columns import now
from speakscore.errors import NotFound, Refusal
from speakscore.integrity import index
from speakscore.integrity.passages import hash_words, shingles
from speakscore.integrity.tables import listed_text_keys, listed_texts
from speakscore.languages import get_language, language_code
from speakscore.responses.store import Store

ID_PATTERN = r"^[^\x00-\x1f/]{1,200}$"
MAX_CHARACTERS = 20_000
MAX_TEXTS = 10_000
MIN_DISTINCT_WORDS = 14  # that an answer must share with a listed text

KEYS = index.InvertedIndex(listed_text_keys)
_ROW = listed_texts.c
_LOAD = select(_ROW.id, _ROW.word_hashes).where(_ROW.number.in_(bindparam("numbers"))).order_by(_ROW.number)
_HASH = "<u2"


class Text(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Annotated[str, StringConstraints(max_length=MAX_CHARACTERS, pattern=r"^[^\x00]*$")]
    language: str = "en"


class TextEntry(BaseModel):
    id: str
    language: str
    characters: int
    created_at: datetime = Field(description="When it was last put.")


class StoredText(TextEntry):
    text: str


_ENTRIES = select(_ROW.id, _ROW.language, func.length(_ROW.text).label("characters"), _ROW.created_at)


def _missing(text_id: str) -> NotFound:
    return NotFound(f"There is no listed text {text_id!r}.")


def read_files(paths: Iterable[Path], language: str) -> dict[str, Text]:
    """Read plain text files. A file's name without its ending is the text's id."""
    texts = {}
    for path in paths:
        try:
            with path.open(encoding="utf-8-sig") as file:
                written = file.read(MAX_CHARACTERS + 1)
        except OSError as error:
            raise Refusal(f"Cannot read {path}: {error.strerror}.") from error
        except UnicodeDecodeError:
            written = "\0"
        if "\0" in written:
            raise Refusal(f"{path} is not plain UTF-8 text. Save it as that.")
        if len(written) > MAX_CHARACTERS:
            raise Refusal(f"{path} has more than {MAX_CHARACTERS} characters. Split it.")
        if not re.match(ID_PATTERN, path.stem) or path.stem in texts:
            raise Refusal(f"The name of {path} is too long for an id, or another file has it. Rename it.")
        texts[path.stem] = Text(text=written, language=language)
    return texts


def _word_hashes(text_id: str, text: Text) -> np.ndarray:
    language = get_language(language_code(text.language))
    hashes, _ = hash_words(language.split(text.text), language)
    if (count := len(np.unique(hashes))) < MIN_DISTINCT_WORDS:
        raise Refusal(
            f"The text {text_id!r} has {count} different words in {language.code!r}. "
            f"It needs {MIN_DISTINCT_WORDS}, since honest answers share shorter phrases."
        )
    return hashes


def put(store: Store, tenant: str, texts: dict[str, Text]) -> None:
    """Add or replace texts by id. All are checked first, and then each has a short transaction."""
    hashed = {text_id: _word_hashes(text_id, text) for text_id, text in texts.items()}
    with store.read() as conn:
        count = len(texts.keys() | set(conn.scalars(select(_ROW.id).where(_ROW.tenant == tenant))))
    if count > MAX_TEXTS:
        raise Refusal(f"That would make {count} listed texts, and the limit is {MAX_TEXTS}.")
    for text_id, hashes in hashed.items():
        row = {"tenant": tenant, "id": text_id, "text": texts[text_id].text, "created_at": now()}
        row |= {"language": language_code(texts[text_id].language)}
        row |= {"word_hashes": hashes.astype(_HASH).tobytes()}
        with store.write() as conn:
            index.lock(conn, tenant)
            conn.execute(delete(listed_texts).filter_by(tenant=tenant, id=text_id))
            number = conn.execute(insert(listed_texts).returning(_ROW.number), row).scalar_one()
            KEYS.add(conn, tenant, number, shingles(hashes))


def get(conn: Connection, tenant: str, text_id: str) -> StoredText:
    query = _ENTRIES.add_columns(_ROW.text).where(_ROW.tenant == tenant, _ROW.id == text_id)
    if (row := conn.execute(query).first()) is None:
        raise _missing(text_id)
    return StoredText(**row._mapping)


def listing(conn: Connection, tenant: str) -> list[TextEntry]:
    rows = conn.execute(_ENTRIES.where(_ROW.tenant == tenant).order_by(_ROW.id))
    return [TextEntry(**row._mapping) for row in rows]


def remove(conn: Connection, tenant: str, text_id: str) -> None:
    if not conn.execute(delete(listed_texts).filter_by(tenant=tenant, id=text_id)).rowcount:
        raise _missing(text_id)


def word_hashes(conn: Connection, numbers: list[int]) -> dict[str, np.ndarray]:
    rows = conn.execute(_LOAD, {"numbers": numbers}) if numbers else ()
    return {row.id: np.frombuffer(row.word_hashes, _HASH) for row in rows}
