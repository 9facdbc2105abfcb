"""Ratings from a file or a stored round."""

from gate.ratings.files import open_ratings, read_long
from gate.ratings.source import UNNAMED_QUESTION, Row

__all__ = ["UNNAMED_QUESTION", "Row", "open_ratings", "read_long"]
