from tests.support.browser import chromium, tabs

__all__ = ["chromium", "tabs"]
