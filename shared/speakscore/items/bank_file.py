"""Reads an item bank from YAML or from a table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from speakscore.errors import SpeakscoreError
from speakscore.items.checks import ItemError
from speakscore.items.form import AnyForm, Form
from speakscore.items.item import ID_PATTERN, MEDIA_PATTERN, Item, Phrase
from speakscore.items.media import Media, read_media
from speakscore.languages import language_code
from speakscore.result import Kind
from speakscore.tabular.lists import split_list
from speakscore.tabular.reader import Row, RowError, column_name, one_line, parse_table

MAX_BYTES = 5 * 2**20
MAX_ITEMS = 10_000
_MAX_VALUES = 1_000_000  # aliases can make a small YAML file stand for a huge one
_MAX_PROBLEMS_SHOWN = 20
_SENTENCE_LISTS = ("options", "samples")
_PHRASE_LISTS = ("accepted", "required_words", "keywords")
_NUMBER_LISTS = ("cuts", "thresholds")
_NUMBERS = ("discrimination", "preparation_s", "answer_s")
_CHOICES = ("kind", "rates", "without_words")  # in any case, since spreadsheets add capitals
_NOTE_PREFIX = "note"  # begins the name of a field that is ignored

Parsed = TypeVar("Parsed")
ParsedEntry = tuple[int, dict[str, Any]]  # a line, and the fields that begin there


class BankError(SpeakscoreError):
    code = "invalid_bank"

    def __init__(self, name: str, problems: list[str]) -> None:
        more = len(problems) - _MAX_PROBLEMS_SHOWN
        shown = problems[:_MAX_PROBLEMS_SHOWN] + ([f"... and {more} more."] if more > 0 else [])
        super().__init__("\n".join([f"Nothing of {name} was imported.", *shown]))


@dataclass
class Bank:
    name: str
    language: str = "en"
    items: dict[str, Item] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)  # of the items
    forms: dict[str, Form] = field(default_factory=dict)
    models: dict[Kind, str] = field(default_factory=dict)
    media: dict[str, Media] = field(default_factory=dict)  # by the name that the file gives it


class _Header(BaseModel):
    model_config = ConfigDict(extra="forbid")

    language: Phrase = "en"
    models: dict[Kind, Phrase] = {}
    items: list[dict[str, Any]] = []
    forms: list[dict[str, Any]] = []


class _Mapping(dict[str, Any]):
    line: int


_HEADER, _ITEM, _FORM = TypeAdapter(_Header), TypeAdapter(Item), TypeAdapter[Form](AnyForm)


def read_bank(path: Path) -> Bank:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ItemError(f"Cannot read {path}: {error.strerror}.") from error
    return parse_bank(data, path.name, path.parent)


def parse_bank(data: bytes, name: str, folder: Path | None = None) -> Bank:
    """Parse a bank, refusing all of it at any error. Media are files in `folder`, or ids of stored ones."""
    bank = Bank(name)
    try:
        if len(data) > MAX_BYTES:
            raise ItemError(f"It is larger than {MAX_BYTES // 2**20} MB. Split it.")
        is_yaml = name.lower().endswith((".yaml", ".yml", ".json"))
        items, forms, problems = _yaml_entries(data, bank) if is_yaml else _table_entries(data, name)
        if len(items) > MAX_ITEMS:
            raise ItemError(f"It has {len(items)} items, and one file may have {MAX_ITEMS}. Split it.")
    except SpeakscoreError as error:
        raise BankError(name, [str(error)]) from error

    for line, fields in items:
        try:
            item_id = _pop_id(fields, bank.items)
            bank.items[item_id], bank.lines[item_id] = _item(fields, bank, folder), line
        except SpeakscoreError as error:
            problems.append(RowError(line, str(error)))
    for line, fields in forms:
        try:
            form_id = _pop_id(fields, bank.forms)
            bank.forms[form_id] = _validated(_FORM, {"language": bank.language} | fields)
        except SpeakscoreError as error:
            problems.append(RowError(line, str(error)))
    if problems:
        raise BankError(
            name, [str(problem) for problem in sorted(problems, key=lambda problem: problem.line)]
        )
    return bank


def _validated(shape: TypeAdapter[Parsed], fields: Any) -> Parsed:
    try:
        return shape.validate_python(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        location = " ".join(str(part) for part in fault["loc"] if not isinstance(part, int))
        if fault["type"] == "extra_forbidden":
            raise ItemError(f"{location} is not a known field.") from error
        value = f" is {fault['input'][:80]!r}" if isinstance(fault["input"], str) else ""
        cause = fault["msg"].removeprefix("Value error, ")
        raise ItemError(f"{location}{value}: {cause}." if location else f"{cause}.") from error


def _pop_id(fields: dict[str, Any], taken: dict[str, Any]) -> str:
    entry_id = fields.pop("id", None)
    if not isinstance(entry_id, str) or not re.fullmatch(ID_PATTERN, entry_id):
        raise ItemError(f"id must be up to 100 letters, digits and `._-`, unlike {entry_id or ''!r}.")
    if entry_id in taken:
        raise ItemError(f"the id {entry_id!r} is used twice.")
    return entry_id


def _phrases(key: str, written: str) -> list[str]:
    """Split a list of phrases that is written as one piece of text."""
    without_commas, with_commas = split_list(written, "|;\n"), split_list(written)
    if len(without_commas) == 1 and len(with_commas) > 1 and key == "accepted":
        raise ItemError(
            f"accepted is {written!r}, which could be one answer or {len(with_commas)}. "
            "Put | between answers, or leave out the comma."
        )
    parts = without_commas if len(without_commas) > 1 else with_commas
    return [one_line(part) for part in parts]


def _item(fields: dict[str, Any], bank: Bank, folder: Path | None) -> Item:
    fields = {"language": bank.language} | {
        key: value for key, value in fields.items() if value is not None and not key.startswith(_NOTE_PREFIX)
    }
    fields["language"] = language_code(str(fields["language"]))
    for key in _CHOICES:
        if isinstance(fields.get(key), str):
            fields[key] = column_name(fields[key])
    for key in (*_SENTENCE_LISTS, *_PHRASE_LISTS, *_NUMBER_LISTS):
        if isinstance(fields.get(key), str):
            fields[key] = _phrases(key, fields[key]) if key in _PHRASE_LISTS else [fields[key]]
    for key in ("audio", "picture"):
        if isinstance(name := fields.get(key), str) and not re.fullmatch(MEDIA_PATTERN, name):
            if name not in bank.media:
                bank.media[name] = _media_file(name, folder)
            fields[key] = bank.media[name].id
    return _validated(_ITEM, fields)


def _media_file(name: str, folder: Path | None) -> Media:
    if folder is None:
        raise ItemError(f"{name!r} is not a media id. Send the file to /v1/media first, and give its id.")
    try:
        return read_media((folder / name).read_bytes())
    except OSError as error:
        raise ItemError(f"Cannot read {name}: {error.strerror}.") from error
    except ItemError as error:
        raise ItemError(f"{name}: {error}") from error


def _table_entries(data: bytes, name: str) -> tuple[list[ParsedEntry], list[ParsedEntry], list[RowError]]:
    table = parse_table(data, ["id", "kind"], name)
    # Ignoring a column such as `cut_points` would grade by the default cuts, and nobody would know.
    for column in table.columns:
        if column not in ("id", *Item.model_fields) and not column.startswith(_NOTE_PREFIX):
            raise ItemError(
                f"The column {column!r} is not a field of an item. "
                f"To have it ignored, name it note_{column}. "
                f"The fields are: id, {', '.join(Item.model_fields)}."
            )
    entries, problems = [], list(table.problems)
    for row in table.rows:
        try:
            entries.append(
                (row.line, {column: _cell(row, column) for column in table.columns if row.text(column)})
            )
        except RowError as error:
            problems.append(error)
    return entries, [], problems


def _cell(row: Row, column: str) -> Any:
    if column in _SENTENCE_LISTS:
        return row.items(column, "|\n")
    if column in _PHRASE_LISTS:
        return row.cells[column]
    if column in _NUMBER_LISTS:
        return [
            Row(row.line, {column: part}, row.decimal_comma).number(column)
            for part in row.items(column, "|;\n")
        ]
    return row.number(column) if column in _NUMBERS else row.text(column)


def _yaml_entries(data: bytes, bank: Bank) -> tuple[list[ParsedEntry], list[ParsedEntry], list[RowError]]:
    try:
        root = yaml.compose(data, yaml.SafeLoader)
        document = _to_python(root, count()) if root else None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise RowError(
            line, f"not valid YAML: {error.problem}. Text with : ? # or , may need quotes."
        ) from error
    except yaml.YAMLError as error:
        raise ItemError(f"It is not valid YAML: {' '.join(str(error).split())}") from error
    except RecursionError as error:
        raise ItemError("It is nested too deeply.") from error
    if isinstance(document, list):
        document = {"items": document}
    if not isinstance(document, dict) or not document:
        raise ItemError("It holds no `items` and no `forms`.")
    header = _validated(_HEADER, document)
    bank.language, bank.models = language_code(header.language), header.models
    items, forms = ([(entry.line, entry) for entry in document.get(key, [])] for key in ("items", "forms"))
    return items, forms, []


def _to_python(node: yaml.Node, visits: Iterator[int]) -> Any:
    """Convert a YAML node, keeping scalars as text: `no` and `on` are not booleans, and 007 is not 7."""
    if next(visits) > _MAX_VALUES:
        raise ItemError(f"It holds more than {_MAX_VALUES} values.")
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if isinstance(node, yaml.SequenceNode):
        return [_to_python(child, visits) for child in node.value]
    mapping = _Mapping()
    mapping.line = node.start_mark.line + 1
    for key, value in node.value:
        if not isinstance(key.value, str) or key.value in mapping:
            raise RowError(key.start_mark.line + 1, "a field is given twice, or its name is not text.")
        mapping[key.value] = None if value.tag.endswith(":null") else _to_python(value, visits)
    return mapping
