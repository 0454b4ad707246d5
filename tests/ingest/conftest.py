from tests.support.console import console_browser, new_page, page

__all__ = ["console_browser", "new_page", "page"]
