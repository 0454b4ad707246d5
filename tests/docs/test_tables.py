"""The manual's settings, commands, routes and codes are those of the source."""

import re
import shlex
from functools import cache
from http import HTTPStatus

import pytest
import typer.main

from speakscore.cli.main import app
from speakscore.errors import SpeakscoreError
from speakscore.result import Result
from speakscore.settings import PREFIX, spelling
from tests.support.manual import PAGES, examples, names_in, table_rows
from tests.support.paths import DOCS, ROOT

# How the source makes each kind of code. The first group is the code.
_FLAGS = (
    r'\bFlag\(\s*code="(\w+)"',
    r'yield "(?!too_|clipped)(\w+)", (?:f?"[A-Z{]|doubt\b)',
    r'details\["(\w+)"\] =',
    r'(?:PARTLY_SETTLED|INTERRUPTED|LATE_START) = "(\w+)"',
    r'_timed_flag\(\s*"(\w+)"',
    r'"(duplicate_audio|memorised)"',
)
_REASONS = (
    r'\bReason\(kind="\w+", code="(\w+)"',
    r'(?:_no_attempt|AudioError)\(\s*"(\w+)"',
    r'_failure\(work, "(\w+)"',
    r'yield "(too_\w+|clipped)"',
)


@cache
def source() -> str:
    return "".join(
        path.read_text("utf-8") for name in ("services", "shared") for path in (ROOT / name).rglob("*.py")
    )


def commands(group=None, prefix="") -> dict:
    found = {}
    for name, command in (group or typer.main.get_command(app)).commands.items():
        is_group = hasattr(command, "commands")
        if not command.hidden:
            found |= commands(command, f"{prefix}{name} ") if is_group else {prefix + name: command}
    return found


def subclasses(kind: type) -> list[type]:
    return [kind, *(one for child in kind.__subclasses__() for one in subclasses(child))]


def test_every_setting_is_listed_with_its_default():
    fields = {
        PREFIX + name.upper(): field
        for group in spelling.GROUPS
        for name, field in group.model_fields.items()
    }
    listed = {}
    for names, defaults, _ in table_rows("settings.md", "Variable"):
        listed |= zip(names_in(names), defaults.split(", ", len(names_in(names)) - 1), strict=True)
    assert set(listed) == set(fields)
    for name, field in fields.items():
        if isinstance(field.default, int | float):
            assert float(listed[name]) == field.default, name
        elif isinstance(field.default, str) and field.default:
            assert listed[name] == f"`{field.default}`", name


def test_the_manual_names_no_other_setting():
    named = {name for page in PAGES for name in re.findall(rf"{PREFIX}(\w+)", page.read_text("utf-8"))}
    assert named - set(spelling.KNOWN) == {"URL", "TEST_DATA"}  # of the client, and of the benchmarks


def test_every_command_is_listed():
    listed = [name for row in table_rows("commands.md", "Command") for name in names_in(row[0])]
    assert sorted(listed) == sorted(commands())


def test_every_command_line_in_the_manual_has_a_known_command_and_options():
    known, lines = commands(), []
    for page in PAGES:
        lines += re.findall(r"`speakscore ([a-z][^`]*)`", page.read_text("utf-8"))
        for script in examples(page, "sh"):
            lines += re.findall(r"^(?:\S+=\S+ )*speakscore (.*)", script.replace("\\\n", ""), re.MULTILINE)
    assert len(lines) > 60
    for line in lines:
        words = [word.strip("[]") for word in shlex.split(line, comments=True)]
        name = " ".join(words[:2]) if " ".join(words[:2]) in known else words[0]
        if line != "experiment":  # the only group that is named alone
            options = {flag for one in known[name].params for flag in (*one.opts, *one.secondary_opts)}
            assert {word for word in words if word.startswith("--")} <= options, line


def test_every_route_in_the_manual_exists(api):
    def shape(path: str) -> str:
        return re.sub(r"{\w+}", "{}", path)

    routes = {
        (method.upper(), shape(path))
        for path, methods in api.app.openapi()["paths"].items()
        for method in methods
    }
    pattern = r"`(GET|POST|PUT|DELETE) (/v1/[\w/{}.-]+)"
    named = {found for page in PAGES for found in re.findall(pattern, page.read_text("utf-8"))}
    assert len(named) > 40
    assert {(method, shape(path)) for method, path in named} - routes == set()


def test_every_error_code_is_listed_under_its_status(api):
    coded = [kind for kind in subclasses(SpeakscoreError) if hasattr(kind, "code")]
    raised = {(getattr(kind, "status", 422), kind.code) for kind in coded}
    by_the_framework = {(status, HTTPStatus(status).name.lower()) for status in (400, 405)}
    by_the_decoder = {(422, code) for code in ("empty", "not_audio", "playlist")}
    listed = {(int(row[0]), code) for row in table_rows("api.md", "Status") for code in names_in(row[1])}
    assert listed == raised | by_the_framework | by_the_decoder | {(500, "internal_error")}


@pytest.mark.parametrize(("heading", "patterns"), [("Flag", _FLAGS), ("`reason.code`", _REASONS)])
def test_every_flag_and_reason_is_listed(heading, patterns):
    listed = {code for row in table_rows("results.md", heading) for code in names_in(row[0])}
    assert listed == {code for pattern in patterns for code in re.findall(pattern, source())}


def test_every_field_of_a_result_is_described():
    manual = "".join((DOCS / page).read_text("utf-8") for page in ("results.md", "api.md"))
    assert [name for name in Result.model_fields if not re.search(rf"`{name}[`.]", manual)] == []
