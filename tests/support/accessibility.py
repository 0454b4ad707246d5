"""axe-core's checks of a page."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Page


def accessibility_faults(page: Page) -> list[tuple[str, list[str]]]:
    """The rules of axe-core, for WCAG A and AA and its best practices, that the page breaks as it stands."""
    violations = Axe().run(page).response["violations"]
    return [(violation["id"], [node["html"] for node in violation["nodes"]]) for violation in violations]
