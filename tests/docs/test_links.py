import re
from pathlib import Path

from tests.support.manual import PAGES
from tests.support.paths import DOCS, ROOT

_SOURCES = ("services", "shared", "benchmarks", "recipes", "deploy")


def leads_somewhere(target: Path, anchor: str) -> bool:
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
    return anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page: Path) -> list[tuple[str, str]]:
    return re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))


def test_every_link_within_the_manual_leads_somewhere():
    broken = [
        f"{page.name}: {name}#{anchor}"
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for name, anchor in links(page)
        if not leads_somewhere(page.parent / name if name else page, anchor)
    ]
    assert broken == []


def test_the_index_lists_every_page():
    listed = {"README.md", *(name for name, _ in links(DOCS / "README.md"))}
    assert {page.name for page in PAGES} - listed == set()


def test_every_page_that_code_an_alert_or_a_card_names_exists():
    files = [path for name in _SOURCES for path in (ROOT / name).rglob("*")]
    files = [path for path in files if path.suffix in (".py", ".js", ".html", ".yml", ".json", ".md", ".sh")]
    named = {
        link
        for path in [*files, ROOT / "Makefile", ROOT / "docker-compose.yml"]
        for link in re.findall(r"\bdocs/([\w-]+\.md)#?([\w-]*)", path.read_text("utf-8"))
    }
    assert ("runbook.md", "speakscoredrift") in named
    assert [link for link in named if not leads_somewhere(DOCS / link[0], link[1])] == []
