"""A spreadsheet for each rater, in a folder."""

from gate.backends.sheets.backend import SheetsBackend

__all__ = ["SheetsBackend"]
