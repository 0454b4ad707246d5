"""Reads the manual's pages, tables and examples."""

import re

from tests.support.paths import DOCS, ROOT

PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def examples(page: str, language: str) -> list[str]:
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def table_rows(page: str, first_heading: str) -> list[list[str]]:
    """The cells of every table on the page whose first column has this heading."""
    pattern = rf"^\| {re.escape(first_heading)} \|.*\n\|-.*\n((?:\|.*\n)+)"
    tables = re.findall(pattern, (DOCS / page).read_text("utf-8"), re.MULTILINE)
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in "".join(tables).splitlines()]


def names_in(cell: str) -> list[str]:
    return re.findall(r"`([^`]+)`", cell)
