"""The rating page. A transport script connects it to a server, or to nothing at all."""

from gate.page.content import brief_data, card_data
from gate.page.document import build_page

__all__ = ["brief_data", "build_page", "card_data"]
