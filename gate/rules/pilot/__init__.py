"""Improving a rubric: pilots, and what is promoted from a finished round."""
